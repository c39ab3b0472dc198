package prove

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
)

// cluster is what a story needs of Kubernetes.
type cluster interface {
	Config() *rest.Config
	Apply(*memcluster.Object) error
	Delete(memcluster.Key, metav1.DeletionPropagation)
	Get(memcluster.Key) *memcluster.Object
	List(kind string) []*memcluster.Object
}

// run is one telling of a story.
type run struct {
	*world
	story
	place
	cluster cluster
	// keyGrace is how long a webhook's key must work after it has left its Secret.
	keyGrace time.Duration
	// faulty says that one of the writes will meet a fault.
	faulty bool
	// realClock says that the operator takes as long as the machine makes it.
	realClock bool

	// mu guards the rest against the operator's writes.
	mu       sync.Mutex
	problems []string
	// furnished is what no story may change. Before and beforeIDs are nil until the given objects are in place.
	furnished, before facts
	beforeIDs         map[thing]int64
	// mounted has the last time at which each webhook key was in a Secret.
	mounted map[string]time.Time
}

// noResync is so long that only its own wake-ups can bring the operator to the right end.
const noResync = 1000 * time.Hour

func newRun(t *testing.T, s story, c cluster, name, controllerName string) *run {
	r := &run{
		world: newWorld(t, c.Config(), name, noResync), story: s, place: place{name, time.Now().UTC().Truncate(24 * time.Hour)},
		cluster: c, mounted: map[string]time.Time{},
	}
	r.config.ControllerName, r.keyGrace = controllerName, 10*time.Minute
	r.faultAt, r.landed = func(write) fault { return "" }, r.checkWrite
	r.terdut.Edit(func(state *faketerdut.State) { furnish(state, r.place) })
	r.furnished, _ = r.facts()
	return r
}

// prepare puts in place what the story takes as given.
func (r *run) prepare() {
	r.terdut.Edit(func(state *faketerdut.State) {
		for _, m := range r.byHand {
			m.makeByHand(state, r.place)
		}
	})
	for _, obj := range r.server() {
		r.put(obj)
	}
	r.do(apply(r.given...))
}

// opening is a story with all in place for its first step. Its runs start from copies, which takes half the time.
type opening struct {
	story
	objects []*memcluster.Object
	terdut  faketerdut.State
}

func runInMemory(t *testing.T, s story) (*run, *memcluster.Cluster) {
	c := memcluster.New(setDefaults)
	return newRun(t, s, c, "story", v1alpha1.DefaultControllerName), c
}

func open(t *testing.T, s story) (o opening) {
	inMemory(t, func(t *testing.T) {
		r, c := runInMemory(t, s)
		r.prepare()
		r.start(0)
		time.Sleep(time.Minute)
		r.report(r.unsettled())
		o = opening{story: s, terdut: r.terdut.Snapshot()}
		for _, kind := range allKinds() {
			o.objects = append(o.objects, c.List(kind)...)
		}
	})
	return o
}

// tell runs the story in memory, with a fault at the write of that number, and gives the writes and the objects that are left.
func (o opening) tell(t *testing.T, at int, f fault) (writes []write, objects []string) {
	inMemory(t, func(t *testing.T) {
		time.Sleep(time.Minute)
		r, c := runInMemory(t, o.story)
		r.terdut.Edit(func(state *faketerdut.State) { *state = o.terdut })
		for _, obj := range o.objects {
			must(obj, c.Restore(obj))
		}
		r.start(0)
		time.Sleep(time.Minute)
		r.begin()
		r.faulty = f != ""
		if o.hasWatchdog {
			r.sendWatchdog()
		}
		r.turn.Lock()
		r.faultAt = func(w write) fault {
			writes = append(writes, w)
			return map[bool]fault{true: f}[len(writes) == at]
		}
		r.turn.Unlock()

		for _, step := range o.steps {
			r.do(step)
			time.Sleep(map[bool]time.Duration{false: time.Minute, true: 3 * time.Second}[step.hasty])
		}
		rest := time.Minute
		if strings.HasPrefix(o.name, "AlertSource") {
			rest += r.keyGrace
		}
		for range 2 { // An outage may begin during the first.
			r.do(step{})
			time.Sleep(rest)
		}
		synctest.Wait()
		atRest := len(writes)
		time.Sleep(time.Minute)
		synctest.Wait()
		if len(writes) > atRest {
			r.problem("it does not come to rest, and still sends %s", writes[atRest])
		}
		r.report(r.wrongEnd())
		objects = r.objects()
	})
	return writes, objects
}

// begin marks the end of the preparations.
func (r *run) begin() {
	r.takeJournal()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.before, r.beforeIDs = r.facts()
}

func (r *run) do(s step) {
	if s.terdutDown {
		r.takeDown(terdut)
	}
	r.noteMounted()
	for _, m := range s.apply {
		r.note("APPLY %s %s/%s", m.kind, m.namespace, m.name)
		if namespace := m.key(r.place).Namespace; namespace != "" {
			r.awaitGone(memcluster.Key{Kind: memcluster.Namespace, Name: namespace})
			r.put(object("TerdutServerBinding", namespace, "all", fmt.Sprintf("serverRef: {name: %s}", r.place.name)))
		}
		if r.awaitGone(crdOf(m.kind)); r.cluster.Get(crdOf(m.kind)) == nil {
			r.put(parse(fmt.Sprintf("{kind: %s, metadata: {name: %s}}", memcluster.CRD, crdOf(m.kind).Name)))
		}
		// After a fault, or on a busy machine, a deletion may take longer than Helm would allow it.
		if !s.heedless || r.faulty || r.realClock {
			r.awaitGone(m.key(r.place))
		}
		r.put(m.object(r.place))
	}
	for _, m := range s.prune {
		r.note("PRUNE %s %s/%s", m.kind, m.namespace, m.name)
		r.cluster.Delete(m.key(r.place), cmp.Or(s.cascade, metav1.DeletePropagationForeground))
	}
	if name := r.namespace(s.deleteNamespace); s.deleteNamespace != "" {
		r.note("DELETE namespace %s", name)
		if s.throwAway {
			r.put(parse(fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, annotations: {terdut.ryuvia.com/deletion-policy: Delete}}}", name)))
		}
		r.cluster.Delete(memcluster.Key{Kind: memcluster.Namespace, Name: name}, metav1.DeletePropagationBackground)
	}
	if s.loseSecret {
		r.note("DELETE the Secret")
		r.cluster.Delete(memcluster.Key{Kind: "Secret", Namespace: r.namespace("a"), Name: "it"}, metav1.DeletePropagationBackground)
	}
	if s.deleteCRD != "" {
		r.note("DELETE the CRD of %s", s.deleteCRD)
		r.cluster.Delete(crdOf(s.deleteCRD), metav1.DeletePropagationBackground)
	}
	r.bringUp(kubernetes, process)
	if !s.terdutDown {
		r.bringUp(terdut)
	}
}

func crdOf(kind string) memcluster.Key {
	plural := strings.ToLower(kind) + map[bool]string{false: "s", true: "es"}[kind == kindSwitch]
	return memcluster.Key{Kind: memcluster.CRD, Name: plural + ".terdut.ryuvia.com"}
}

// awaitGone does what whoever applies a manifest has to, while its last object, its namespace or its CRD is still being deleted.
func (r *run) awaitGone(key memcluster.Key) {
	for range 1200 {
		if obj := r.cluster.Get(key); obj == nil || obj.GetDeletionTimestamp() == nil {
			return
		}
		r.bringUp(kubernetes, terdut, process)
		time.Sleep(100 * time.Millisecond)
	}
	r.problem("%v is still being deleted after two minutes", key)
}

func (r *run) put(obj *memcluster.Object) {
	if err := r.cluster.Apply(obj); err != nil {
		r.problem("applying %v: %v", memcluster.KeyOf(obj), err)
	}
}

func (r *run) facts() (facts, map[thing]int64) { return factsOf(r.terdut.Snapshot(), r.today) }

func (r *run) factsOfAll(manifests []manifest) facts {
	want := maps.Clone(r.furnished)
	for _, m := range manifests {
		maps.Copy(want, m.facts(r.place))
	}
	return want
}

// list gives the objects of a kind that belong to this run.
func (r *run) list(kind string) []*memcluster.Object {
	return slices.DeleteFunc(r.cluster.List(kind), func(obj *memcluster.Object) bool {
		return !strings.HasPrefix(obj.GetNamespace()+obj.GetName(), r.place.name)
	})
}

func allKinds() []string {
	return append(slices.Sorted(maps.Keys(schemas)), "Secret", "AlertmanagerConfig", "PrometheusRule")
}

// objects names what is left in the cluster.
func (r *run) objects() (names []string) {
	for _, kind := range allKinds() {
		for _, obj := range r.list(kind) {
			names = append(names, strings.ReplaceAll(fmt.Sprint(memcluster.KeyOf(obj)), r.place.name, ""))
		}
	}
	slices.Sort(names)
	return names
}

// webhookKeys gives the keys that are in Secrets.
func (r *run) webhookKeys() (keys []string) {
	for _, secret := range r.list("Secret") {
		if url := urlIn(secret); url != "" {
			keys = append(keys, strings.Split(url, "/")[5])
		}
	}
	return keys
}

func urlIn(secret *memcluster.Object) string {
	url, _, _ := unstructured.NestedString(secret.Object, "data", "url")
	return string(must(base64.StdEncoding.DecodeString(url)))
}

func (r *run) noteMounted() {
	keys := r.webhookKeys()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range keys {
		r.mounted[key] = time.Now()
	}
}

func (r *run) problem(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.problems, text) {
		r.note("PROBLEM: %s", text)
		r.problems = append(r.problems, text)
	}
}

// report fails the test if anything has gone wrong so far.
func (r *run) report(more []string) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if problems := slices.Concat(r.problems, more); len(problems) > 0 {
		r.t.Fatalf("%s\n\n%s\nTo repeat it: CGO_ENABLED=0 go -C test test ./prove -run '^%s$'",
			strings.Join(problems, "\n"), r.takeJournal(), strings.ReplaceAll(r.t.Name(), "/", "$/^"))
	}
}
