package schemas

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

func TestPlanRefusesWhatTheAPIServerRefusesAndNothingElse(t *testing.T) {
	cluster, err := sandbox.Start(t.Context(), sandbox.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
	scheme := runtime.NewScheme()
	require.NoError(t, apiextensionsv1.AddToScheme(scheme))
	kube, err := client.New(cluster.Config, client.Options{Scheme: scheme})
	require.NoError(t, err)

	for _, kind := range v1alpha1.Kinds {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			var crd apiextensionsv1.CustomResourceDefinition
			name := kind.Plural + "." + v1alpha1.SchemeGroupVersion.Group
			require.NoError(t, kube.Get(t.Context(), client.ObjectKey{Name: name}, &crd))
			root := *crd.Spec.Versions[0].Schema.OpenAPIV3Schema
			c := &comparison{
				t: t, kube: client.WithFieldValidation(kube, "Strict"), kind: kind.Name,
				rules: rulesOf(root, ""), agreed: sets.New[string](),
			}
			specs := specsOf(kind.Name, root.Properties["spec"])
			require.NoError(t, c.create(specs[0]), "the smallest spec must be valid, or it would hide the other faults")
			for _, spec := range specs {
				c.compare(spec, c.create(spec), c.read(spec).Fault)
			}
			for _, start := range edits[kind.Name] {
				c.compareEdits(root.Properties["spec"], start, edits[kind.Name])
			}
			assert.Empty(t, sets.List(sets.New(c.rules...).Difference(c.agreed)),
				"no manifest made both refuse by these rules; add samples here, and counterparts in internal/tools/manifest")
			t.Logf("%d manifests, of which %d were refused, and %d rules", c.tried, c.refused, len(c.rules))
		})
	}
}

// edits has fields for the smallest spec of a kind. An object is stored with each, and is then edited to each other.
var edits = map[string][]string{
	"TerdutServer":        {``, `clusterName: eu`, `clusterName: us`, `controllerName: example.com/other`},
	"TerdutServerBinding": {``, `serverRef: {}`, `serverRef: {name: eu}`, `teamIDs: [7]`},
	"TerdutUser":          {``, `serverRef: {name: default}`, `serverRef: {name: eu}`, `username: ada`, `username: bo`},
	"TerdutTeam":          {``, `serverRef: {name: eu}`, `teamID: 7`, `teamID: 8`, `name: payments`},
	"TerdutSchedule": {
		``, `teamRef: {name: other}`, `teamRef: null, serverRef: {}`, `teamRef: null, serverRef: {name: default}`,
		`teamRef: null, serverRef: {name: eu}`,
	},
}

// comparison is the test of one kind.
type comparison struct {
	t    *testing.T
	kube client.Client
	kind string
	// rules are the CEL rules of the kind, and agreed those by which both have refused a manifest.
	rules          []string
	agreed         sets.Set[string]
	tried, refused int
}

func (c *comparison) text(spec string) string {
	const format = "apiVersion: %s\nkind: %s\nmetadata: {namespace: default, name: sample}\nspec: %s\n"
	return fmt.Sprintf(format, v1alpha1.SchemeGroupVersion, c.kind, spec)
}

// object reads a manifest as kubectl does.
func (c *comparison) object(spec string) *unstructured.Unstructured {
	encoded, err := yaml.YAMLToJSON([]byte(c.text(spec)))
	require.NoError(c.t, err, spec)
	object := &unstructured.Unstructured{}
	require.NoError(c.t, object.UnmarshalJSON(encoded))
	return object
}

func (c *comparison) create(spec string) error {
	return c.kube.Create(c.t.Context(), c.object(spec), client.DryRunAll)
}

// read reads a manifest as plan does.
func (c *comparison) read(spec string) *manifest.Object {
	file, err := manifest.Parse("sample.yaml", c.text(spec), "default")
	require.NoError(c.t, err, spec)
	return file.Objects[0]
}

// compareEdits stores an object with the status that the operator gives it once it is applied, and tries each edit.
func (c *comparison) compareEdits(s schema, start string, edits []string) {
	const applied = `{"remote": {"server": "default", "controllerName": "a", "id": 1, "name": "a"}}`
	const bound = `{"conditions": [{"type": "Bound", "status": "True", "reason": "Bound", "message": "",
		"lastTransitionTime": "2027-01-04T00:00:00Z"}]}`
	ctx, was := c.t.Context(), mapping(s, start)
	stored := c.object(was)
	require.NoError(c.t, c.kube.Create(ctx, stored))
	for _, status := range []string{applied, bound} {
		patch := client.RawPatch(types.MergePatchType, []byte(`{"status": `+status+`}`))
		require.NoError(c.t, c.kube.Status().Patch(ctx, stored, patch, &client.SubResourcePatchOptions{
			PatchOptions: client.PatchOptions{FieldValidation: "Ignore"}, // Not every kind has both.
		}))
	}
	for _, fields := range edits {
		is := mapping(s, fields)
		edited := c.object(is)
		edited.SetResourceVersion(stored.GetResourceVersion())
		refusal := c.kube.Update(ctx, edited, client.DryRunAll)
		c.compare(was+" edited to "+is, refusal, manifest.RefusedEdit(c.read(was).Typed, c.read(is).Typed))
	}
	require.NoError(c.t, c.kube.Delete(ctx, stored))
}

// subscript matches an index or a key in a path. The API server writes the key a as [a], and plan as .a.
var subscript = regexp.MustCompile(`\[[^]]*\]|\.a$`)

// compare requires that both accept a manifest, or that both refuse the same field. If plan gives the message of a
// rule, the API server must have refused by that rule.
func (c *comparison) compare(spec string, refusal error, fault *manifest.FieldError) {
	c.tried++
	if (refusal == nil) != (fault == nil) {
		c.t.Errorf("%.300s\nthe API server says: %.300v\nplan says: %v", spec, refusal, fault)
		return
	}
	if refusal == nil {
		return
	}
	c.refused++
	require.True(c.t, apierrors.IsInvalid(refusal) || apierrors.IsBadRequest(refusal), "%.300s: %v", spec, refusal)
	said, path := subscript.ReplaceAllString(refusal.Error(), "[]"), subscript.ReplaceAllString(fault.Field, "[]")
	if !strings.Contains(said, path) && !strings.Contains(refusal.Error(), fault.Field) {
		c.t.Errorf("%.300s\nthe API server says: %.300v\nplan names another field: %v", spec, refusal, fault)
	}
	if rule := path + ": " + fault.Message; slices.Contains(c.rules, rule) {
		assert.ErrorContains(c.t, refusal, fault.Message, "%.300s", spec)
		c.agreed.Insert(rule)
	}
}
