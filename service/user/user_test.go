package user

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
)

const (
	applied  = v1alpha1.ReasonApplied
	setTopic = "PUT /api/users/1/notify"
)

func newFixture(t *testing.T, name string) *servicetest.Fixture[*v1alpha1.TerdutUser] {
	obj := &v1alpha1.TerdutUser{ObjectMeta: metav1.ObjectMeta{Name: name}}
	s := Service{Secret: func(ref v1alpha1.SecretKeyReference) (string, string, error) { return ref.Key + "-topic", "7", nil }}
	return servicetest.New(t, s, obj, &obj.Status.ManagedStatus).OnServer()
}

func TestATopicComesFromTheSpecOrASecretAndIsNeverShown(t *testing.T) {
	f := newFixture(t, "ada")
	expect := func(topic string, writes ...string) {
		t.Helper()
		f.Ensure(applied, writes...)
		servicetest.Equal(t, "the topic", f.Terdut.Snapshot().User("ada").NtfyTopic, topic)
		if shown := fmt.Sprint(f.Events, f.Result); strings.Contains(shown, "-topic") || strings.Contains(shown, "-pages") {
			t.Errorf("a topic is shown: %s", shown)
		}
	}
	expect("ada-pages")
	f.Object.Spec.NtfyTopicSecretRef = &v1alpha1.SecretKeyReference{Key: "secret"}
	expect("secret-topic", setTopic)
	f.Object.Spec.NtfyTopic = new(" open-topic\n")
	f.Ensure(v1alpha1.ReasonInvalidSpec)
	f.Object.Spec.NtfyTopicSecretRef = nil
	expect("open-topic", setTopic)
	f.Object.Spec.NtfyTopic = new("")
	expect("", setTopic)
}

func TestATopicThatNtfyRefusesIsNeitherWrittenNorShown(t *testing.T) {
	for field, spec := range map[string]v1alpha1.TerdutUserSpec{
		"spec.ntfyTopic:":          {NtfyTopic: new("night desk")},
		"spec.ntfyTopicSecretRef:": {NtfyTopicSecretRef: &v1alpha1.SecretKeyReference{Key: "night.desk"}},
	} {
		f := newFixture(t, "ada")
		f.Object.Spec = spec
		f.Ensure(v1alpha1.ReasonInvalidSpec)
		servicetest.Says(t, f.Message, field)
		servicetest.Equal(t, "the topic is shown", strings.Contains(f.Message, "night"), false)

		// The user is made all the same, so that what names them can be applied.
		f = newFixture(t, "bob")
		f.Object.Spec, f.Object.Spec.Email = spec, "bob@example.com"
		f.Ensure(v1alpha1.ReasonInvalidSpec, "POST /api/users")
	}
}

func TestATopicThatWasSetByHandAndThatNtfyRefusesIsReported(t *testing.T) {
	f := newFixture(t, "ada")
	f.Terdut.Edit(func(s *faketerdut.State) { s.User("ada").NtfyTopic = "night desk" })
	f.Ensure(applied)
	servicetest.Says(t, f.Result.Summary, "a topic that ntfy refuses")
}

func TestAnotherLetterCaseServesOnlyForANameThatWasNeverResolved(t *testing.T) {
	f := newFixture(t, "ADA")
	f.Ensure(applied)
	servicetest.Equal(t, "the id", f.Object.Status.UserID, 1)

	f.Terdut.Edit(func(s *faketerdut.State) { s.Users = append(s.Users[1:], faketerdut.User{Username: "Ada"}) })
	f.Object.Spec.NtfyTopic = new("mine")
	f.Ensure(v1alpha1.ReasonInvalidSpec)
	f.Object.Spec.Email = "ada@example.com"
	f.Ensure(applied, "POST /api/users", "PUT /api/users/5/notify")
}

func TestAUserWhomACutListHidesKeepsItsRecord(t *testing.T) {
	f := newFixture(t, "linus")
	f.Object.Spec.Email = "linus@example.com"
	f.Ensure(applied)
	f.Terdut.SetQuirks(faketerdut.Quirks{MaxRows: 2})
	f.Ensure(v1alpha1.ReasonRejected, "POST /api/users", "POST /api/users")
	servicetest.Says(t, f.Message, "cut its lists short")
	f.Delete(applied, "DELETE /api/users/3")
}

func TestTheOwnerOfTheKeyIsNotDeleted(t *testing.T) {
	f := newFixture(t, "ada")
	f.Ensure(applied)
	f.Terdut.Edit(func(s *faketerdut.State) { s.User("ada").OwnsKey = true })
	f.Delete(v1alpha1.ReasonDeleteFailed)
	servicetest.Says(t, f.Message, "owns the operator's API key")

	f.Terdut.Edit(func(s *faketerdut.State) { s.User("ada").OwnsKey = false })
	f.Terdut.Inject(faketerdut.Fault{Route: "/api/me", Times: 1, Status: http.StatusInternalServerError})
	f.Delete(v1alpha1.ReasonServerError)
	f.Terdut.Inject(faketerdut.Fault{Route: "/api/me", Status: http.StatusNotFound})
	f.Delete(applied, "DELETE /api/users/1")
}

func TestATopicIsReadBackFromALongListOfUsersToo(t *testing.T) {
	obj := &v1alpha1.TerdutUser{Spec: v1alpha1.TerdutUserSpec{Username: "eve", Email: "eve@example.com", NtfyTopic: new("pages")}}
	f := servicetest.New(t, Service{}, obj, &obj.Status.ManagedStatus).OnServer()
	f.Terdut.Edit(func(s *faketerdut.State) {
		for i := range 97 {
			s.Users = append(s.Users, faketerdut.User{Username: fmt.Sprint("user-", i)})
		}
	})
	f.Wait(time.Second) // No list can have been read since then, so confirming a create would read again.
	f.Ensure(v1alpha1.ReasonApplied, "POST /api/users", "PUT /api/users/101/notify")
	servicetest.Equal(t, "the requests", len(f.Terdut.Requests()), 4)

	f.Terdut.SetQuirks(faketerdut.Quirks{IgnoreField: "ntfy_topic"})
	obj.Spec.NtfyTopic = new("other")
	f.Ensure(v1alpha1.ReasonServerMismatch, "PUT /api/users/101/notify", "PUT /api/users/101/notify")
}
