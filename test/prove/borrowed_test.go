package prove

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
)

// borrowing runs a test with the source "old", and a function that applies a source which uses that one's Secret.
func borrowing(t *testing.T, test func(t *testing.T, r *run, borrow func(name string) memcluster.Key)) {
	inMemory(t, func(t *testing.T) {
		r, _ := runInMemory(t, story{given: all(ops, newManifest(kindSource))})
		r.prepare()
		r.start(0)
		time.Sleep(time.Minute)
		test(t, r, func(name string) memcluster.Key {
			obj := object(kindSource, r.namespace("a"), name,
				"teamRef: {name: ops}, existingURLSecretRef: {name: it, key: url}, route: {}, heartbeat: {}")
			obj.SetAnnotations(map[string]string{"meta.helm.sh/release-name": "on-call"})
			r.put(obj)
			time.Sleep(time.Minute)
			return memcluster.KeyOf(obj)
		})
	})
}

func TestAKeyIsNotRevokedWhileAnotherSourceUsesItsSecret(t *testing.T) {
	borrowing(t, func(t *testing.T, r *run, borrow func(string) memcluster.Key) {
		borrower, lender := borrow("borrower"), newManifest(kindSource)
		r.do(prune(lender).inBackground())
		time.Sleep(time.Hour)
		require.Len(t, r.webhookKeys(), 1)
		assert.True(t, r.keyWorks(r.webhookKeys()[0]))

		r.cluster.Delete(borrower, metav1.DeletePropagationBackground)
		time.Sleep(time.Hour)
		assert.Nil(t, r.cluster.Get(lender.key(r.place)))
		r.report(r.wrongEnd())
	})
}

func TestARenamedSourceWithAGivenURLKeepsItsRoutesUntilItsSuccessorWorks(t *testing.T) {
	borrowing(t, func(t *testing.T, r *run, borrow func(string) memcluster.Key) {
		route := func(name string) *memcluster.Object {
			return r.cluster.Get(memcluster.Key{Kind: "AlertmanagerConfig", Namespace: r.namespace("a"), Name: name})
		}
		before := borrow("before")
		r.takeDown(terdut)
		borrow("after")
		r.cluster.Delete(before, metav1.DeletePropagationBackground)
		time.Sleep(time.Hour)
		assert.Nil(t, r.cluster.Get(before))
		assert.NotNil(t, route("before"))

		r.bringUp(terdut)
		time.Sleep(time.Hour)
		assert.Nil(t, route("before"))
		assert.NotNil(t, route("after"))
	})
}

func TestASourceWithAGivenURLIsGoneBeforeHelmCanInstallItAgain(t *testing.T) {
	borrowing(t, func(t *testing.T, r *run, borrow func(string) memcluster.Key) {
		borrower := borrow("borrower")
		r.cluster.Delete(borrower, metav1.DeletePropagationBackground)
		time.Sleep(time.Second)
		assert.Nil(t, r.cluster.Get(borrower))

		borrow("borrower")
		r.report(r.unsettled())
	})
}

func TestASecretKeepsItsNameWhileAnotherSourceUsesIt(t *testing.T) {
	borrowing(t, func(t *testing.T, r *run, borrow func(string) memcluster.Key) {
		secret := func(name string) *memcluster.Object {
			return r.cluster.Get(memcluster.Key{Kind: "Secret", Namespace: r.namespace("a"), Name: name})
		}
		borrower := borrow("borrower")
		r.put(newManifest(kindSource).calling("renamed").object(r.place))
		time.Sleep(time.Hour)
		require.NotNil(t, secret("it"))

		r.cluster.Delete(borrower, metav1.DeletePropagationBackground)
		time.Sleep(time.Minute)
		assert.Nil(t, secret("it"))
		assert.NotNil(t, secret("renamed"))
	})
}

func TestASourceIsNotReadyWhileTheSecretThatItUsesLeadsToAnotherTeam(t *testing.T) {
	borrowing(t, func(t *testing.T, r *run, borrow func(string) memcluster.Key) {
		borrower, lender := borrow("borrower"), newManifest(kindSource)
		r.do(apply(dev, lender.of("dev")))
		time.Sleep(time.Minute)
		assert.Contains(t, r.conditionsOf(borrower), "reason:Conflict")
		assert.Contains(t, r.conditionsOf(borrower), "old, which sends alerts to another team")

		r.do(apply(lender))
		time.Sleep(time.Minute)
		assert.NotContains(t, r.conditionsOf(borrower), "reason:Conflict")
		time.Sleep(time.Hour)
		r.report(r.unsettled())
	})
}
