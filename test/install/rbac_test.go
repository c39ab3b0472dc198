package install

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// rights maps a resource, such as secrets or terdutteams/status, to its sorted verbs. A right to a single object stands
// under "resource named object".
type rights map[string][]string

func (r rights) add(resource string, verbs ...string) {
	r[resource] = slices.Compact(slices.Sorted(slices.Values(append(r[resource], verbs...))))
}

// rightsOf asks the API server all that a user may do in a namespace, in the API groups that pass the filter.
func (c cluster) rightsOf(ctx context.Context, user, namespace string, keep func(group string) bool) (rights, error) {
	config := rest.CopyConfig(c.Config)
	config.Impersonate.UserName = user
	kube, err := client.New(config, client.Options{})
	if err != nil {
		return nil, err
	}
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}
	if err := kube.Create(ctx, review); err != nil {
		return nil, err
	}
	granted := rights{}
	for _, rule := range review.Status.ResourceRules {
		if slices.ContainsFunc(rule.APIGroups, keep) {
			for _, resource := range rule.Resources {
				if len(rule.ResourceNames) == 0 {
					granted.add(resource, rule.Verbs...)
				}
				for _, name := range rule.ResourceNames {
					granted.add(resource+" named "+name, rule.Verbs...)
				}
			}
		}
	}
	return granted, nil
}

func (c cluster) requireRights(t *testing.T, want rights, user, namespace string, keep func(group string) bool) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		granted, err := c.rightsOf(t.Context(), user, namespace, keep)
		require.NoError(collect, err)
		require.Equal(collect, want, granted)
	})
}

func TestTheOperatorHasTheseRightsAndNoOthers(t *testing.T) {
	t.Parallel()
	sharedCluster(t).requireOperatorsRights(t, sandbox.ServiceAccount, false)
}

func (c cluster) requireOperatorsRights(t *testing.T, serviceAccount string, clusterWideSecrets bool) {
	t.Helper()
	operator := "system:serviceaccount:" + sandbox.Namespace + ":" + serviceAccount
	// Everyone may ask who they are and what they may do.
	notForEveryone := func(group string) bool { return !strings.HasPrefix(group, "auth") && group != "certificates.k8s.io" }

	want := rights{}
	for _, kind := range c.kinds(t) {
		want.add(kind.Plural, "get", "list", "watch", "patch")
		want.add(kind.Plural+"/status", "update")
		want.add("customresourcedefinitions named "+kind.Plural+"."+group, "get")
	}
	want.add("namespaces", "get")
	want.add("terdutdeadmanswitches", "create", "update", "delete")
	want.add("terdutalertsources", "delete")
	if clusterWideSecrets {
		want.add("secrets", "get", "list", "watch", "create", "update", "delete")
		want.add("alertmanagerconfigs", "list", "watch", "create", "update", "delete")
		want.add("prometheusrules", "list", "watch", "create", "update", "delete")
	}
	want.add("events", "create", "patch")
	c.requireRights(t, want, operator, "kube-system", notForEveryone)

	want.add("secrets", "get", "list", "watch")
	want.add("leases", "get", "create", "update")
	c.requireRights(t, want, operator, sandbox.Namespace, notForEveryone)
}

func TestBuiltInRolesWriteNoServerBindingUserOrStatus(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)
	const namespace = "roles"
	c.createNamespace(t, namespace)
	ours := func(apiGroup string) bool { return apiGroup == group || apiGroup == "*" }

	view, edit := rights{}, rights{}
	for _, kind := range c.kinds(t) {
		view.add(kind.Plural, "get", "list", "watch")
		edit.add(kind.Plural, "get", "list", "watch")
		if !slices.Contains([]string{"TerdutServer", "TerdutServerBinding", "TerdutUser"}, kind.Kind) {
			edit.add(kind.Plural, "create", "update", "patch", "delete", "deletecollection")
		}
	}

	for role, want := range map[string]rights{"view": view, "edit": edit, "admin": edit} {
		user := "holder-of-" + role
		c.kubectl(t, "create", "rolebinding", role, "-n", namespace, "--clusterrole", role, "--user", user)
		c.requireRights(t, want, user, namespace, ours)
		c.requireRights(t, rights{}, user, "default", ours)
	}
}
