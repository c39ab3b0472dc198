package e2e

import (
	"strings"
	"sync"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestACRDThatLacksAStatusFieldIsReportedUntilItIsUpgraded(t *testing.T) {
	// The schema is the whole cluster's, so the test runs beside no other.
	w := newWorld(t, alone, withoutOperator, withUsers("ada"))
	team := w.team("payments")
	team.Spec.Members = asMembers("ada")
	w.create(team)
	awaitSchema := func(keepsField bool) {
		t.Helper()
		w.eventually("the schema of teams to change", func() bool {
			probe := w.team(team.Name)
			must(t, kube.Status().Patch(t.Context(), probe, mergePatch(`{"status":{"lastApplied":{}}}`), client.DryRunAll))
			return (probe.Status.LastApplied != nil) == keepsField
		})
	}
	upgrade := sync.OnceFunc(func() { must(t, cluster.InstallCRDs(t.Context())) })
	defer awaitSchema(true)
	defer upgrade()
	crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: "terdutteams." + v1alpha1.SchemeGroupVersion.Group}}
	w.edit(crd, func() {
		delete(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["status"].Properties, "lastApplied")
	})
	awaitSchema(false)

	w.startOperator()
	found := w.awaitReason(team, v1alpha1.ReasonUnsupported, "CRDs", "upgrade")
	equal(t, "Ready", found.Status, metav1.ConditionFalse)
	w.terdut.awaitChecks(1)
	w.refresh(team)
	version := team.ResourceVersion
	w.terdut.awaitChecks(3)
	w.refresh(team)
	equal(t, "the resource version", team.ResourceVersion, version)

	upgrade()
	w.awaitReady(team)
	w.edit(team, func() { team.Spec.Members = nil })
	w.awaitReady(team)
	equal(t, "the members", w.terdut.members(), nil)
}

func TestTheLargestTeamThatTheSchemaAllowsGetsItsCondition(t *testing.T) {
	t.Parallel()
	names := make([]string, 500)
	for i := range names {
		names[i] = strings.Repeat("😀", 511) + string(rune(0x20000+i))
	}
	for reason, users := range map[string][]string{v1alpha1.ReasonMissingUsers: nil, v1alpha1.ReasonInvalidSpec: names} {
		t.Run(reason, func(t *testing.T) {
			w := newWorld(t, withoutDriftChecks, withUsers(users...))
			team := w.team("payments")
			for _, username := range names {
				team.Spec.Members = append(team.Spec.Members, v1alpha1.Member{Username: v1alpha1.Name(username)})
			}

			w.create(team)
			w.awaitReason(team, reason)
			equal(t, "the members, whom the status has no room for", w.terdut.members(), nil)
		})
	}
}
