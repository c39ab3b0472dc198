package childstore_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/operator/childstore"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// answers replies in the cluster's place, unless it gives the status 0.
type answers = func(*http.Request) (status int, body string)

func TestAnAbsentCRDIsLookedForOnlyForAChildThatIsWanted(t *testing.T) {
	var installed atomic.Bool
	var misses atomic.Int64
	f := newFixture(t, func(*http.Request) (int, string) {
		if installed.Load() {
			return 0, ""
		}
		misses.Add(1)
		return http.StatusNotFound, ""
	})
	for range 3 {
		_, err := f.kind.Find(t.Context(), newParent(), "", true)
		servicetest.Equal(t, "Find", err, nil)
	}
	servicetest.Equal(t, "the requests", misses.Load(), 1)

	_, err := f.kind.Find(t.Context(), newParent(), "a", true)
	servicetest.Equal(t, "the reason", converge.Classify(err).Reason, v1alpha1.ReasonUnsupported)
	installed.Store(true)
	f.ensure("a", "POST Secret/a")
	owned, err := f.kind.Find(t.Context(), newParent(), "", true)
	servicetest.Equal(t, "whether it is found once it is unwanted", owned.Exists() && err == nil, true)
}

// refusing is a cluster that refuses every create without saying why.
func refusing(hasRight bool) answers {
	return func(r *http.Request) (int, string) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/selfsubjectaccessreviews"):
			return http.StatusCreated, fmt.Sprintf(`{"status":{"allowed":%t}}`, hasRight)
		case strings.HasSuffix(r.URL.Path, "/selfsubjectreviews"):
			return http.StatusCreated, `{"status":{"userInfo":{"username":"system:serviceaccount:ops:robot"}}}`
		case r.Method == http.MethodPost:
			return http.StatusForbidden, ""
		}
		return 0, ""
	}
}

func (f fixture) create() error {
	owned, err := f.kind.Find(f.Context(), newParent(), "a", true)
	return errors.Join(err, owned.Write(f.Context(), &corev1.Secret{}))
}

func TestAMissingRightIsToldFromAQuotaWhateverTheWords(t *testing.T) {
	servicetest.Equal(t, "a quota's reason", converge.Classify(newFixture(t, refusing(true)).create()).Reason, v1alpha1.ReasonRejected)

	problem := converge.Classify(newFixture(t, refusing(false)).create())
	servicetest.Equal(t, "the reason", problem.Reason, v1alpha1.ReasonUnauthorized)
	servicetest.Says(t, problem.Message, "--user=system:serviceaccount:ops:robot")
}

func TestNothingIsKeptOfAChildWhoseCreateWasRefused(t *testing.T) {
	f := newFixture(t, refusing(true))
	servicetest.Says(t, fmt.Sprint(f.create()), "Kubernetes refused")
	servicetest.Equal(t, "the parents with writes", childstore.ParentsWithWrites(f.kind.Store), 0)
}

func TestNothingIsKeptOfAChildThatWentUnseenByTheCache(t *testing.T) {
	f := newFixture(t, nil)
	f.ensure("a", "POST Secret/a")
	f.cluster.Remove("Secret/a")
	_, err := f.kind.Find(t.Context(), newParent(), "", true)
	servicetest.Equal(t, "Find", err, nil)
	servicetest.Equal(t, "the parents with writes", childstore.ParentsWithWrites(f.kind.Store), 0)
}
