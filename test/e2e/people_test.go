package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// crew is the three objects that name a team's people.
type crew struct {
	team     *v1alpha1.TerdutTeam
	rule     *v1alpha1.TerdutEscalationRule
	schedule *v1alpha1.TerdutSchedule
}

// crew gives each person a membership, a level, and a day in turn for a week.
func (w *world) crew(team string, usernames ...v1alpha1.Name) crew {
	c := crew{w.team(team), w.escalationRule(team, team, usernames...), w.schedule(team, team, usernames...)}
	c.team.Spec.Members = asMembers(usernames...)
	c.schedule.Spec.ShiftDays, c.schedule.Spec.HorizonDays = 1, 7
	return c
}

func (c crew) objects() []client.Object { return []client.Object{c.team, c.rule, c.schedule} }

func asMembers(usernames ...v1alpha1.Name) []v1alpha1.Member {
	var members []v1alpha1.Member
	for _, username := range usernames {
		members = append(members, v1alpha1.Member{Username: username})
	}
	return members
}

// members words those of the team payments, sorted, such as "ada owner".
func (b *backend) members() []string {
	state := b.Snapshot()
	words := show(payments(state).Members, func(m faketerdut.Member) (string, bool) { return username(state, m.UserID) + " " + m.Role, true })
	return slices.Sorted(slices.Values(words))
}

func (w *world) awaitActive(objects ...client.Object) {
	w.t.Helper()
	for _, object := range objects {
		found := w.awaitCondition(object, v1alpha1.ConditionActive, v1alpha1.ReasonActive)
		equal(w.t, describe(object)+"'s Active", found.Status, metav1.ConditionTrue)
	}
}

// awaitInactive waits for exactly this message.
func (w *world) awaitInactive(message string, objects ...client.Object) {
	w.t.Helper()
	for _, object := range objects {
		awaitEqual(w.t, describe(object)+"'s Active", func() string {
			w.refresh(object)
			found := condition(object, v1alpha1.ConditionActive)
			return fmt.Sprintf("%s %s: %s", found.Status, found.Reason, found.Message)
		}, "False Inactive: "+message)
	}
}

func TestActiveSaysWhoCannotBePagedAndUsersWakeWhatNamesThem(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada"))
	w.judgeByPeopleAlone()
	eve, dan, bob := w.user("eve"), w.user("dan"), w.user("bob")
	eve.Spec.NtfyTopic, bob.Spec.NtfyTopic = nil, nil
	w.apply(eve)
	payments := w.crew("payments", "ada", "eve", "dan", "bob")

	awaitMembers := func(unreachable string) {
		t.Helper()
		w.awaitCondition(payments.team, v1alpha1.ConditionActive, v1alpha1.ReasonActive,
			"would page ada, who is on call. Members who cannot be paged: "+unreachable)
	}

	w.create(payments.objects()...)
	w.awaitInactive("Missing users: [bob, dan], Inactive users: [eve]", payments.rule, payments.schedule)
	awaitMembers("[bob, dan, eve]")
	for _, object := range payments.objects() {
		w.awaitReason(object, v1alpha1.ReasonMissingUsers, "[bob, dan]")
	}
	equal(t, "the members", w.terdut.members(), []string{"ada member", "eve member"})

	// Someone without a topic is no reason not to be Ready.
	w.create(dan, bob)
	w.awaitInactive("Inactive users: [bob, eve]", payments.rule, payments.schedule)
	w.awaitReady(payments.objects()...)

	w.edit(bob, func() { bob.Spec.NtfyTopic = new("bob-pages") })
	w.awaitInactive("Inactive users: [eve]", payments.rule, payments.schedule)
	w.edit(eve, func() { eve.Spec.NtfyTopic = new("eve-pages") })
	w.awaitActive(payments.objects()...)

	w.edit(dan, func() { dan.Spec.NtfyTopic = new("") })
	w.awaitInactive("Inactive users: [dan]", payments.rule, payments.schedule)
	awaitMembers("[dan]")

	// Only now would an incident reach nobody.
	w.terdut.Edit(func(s *faketerdut.State) { s.User("ada").NtfyTopic = "" })
	w.edit(bob, func() { bob.Spec.NtfyTopic = new("") })
	w.edit(eve, func() { eve.Spec.NtfyTopic = new("") })
	w.awaitCondition(payments.team, v1alpha1.ConditionActive, v1alpha1.ReasonInactive, "would page nobody")
}

func TestAJoinersMissingSecretKeyLeavesTheTeamActive(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada"))
	w.judgeByPeopleAlone()
	joiner, payments := w.user("noa"), w.crew("payments", "ada", "noa")
	joiner.Spec.NtfyTopic, joiner.Spec.NtfyTopicSecretRef = nil, &v1alpha1.SecretKeyReference{Name: "absent", Key: "noa"}

	w.create(append(payments.objects(), joiner)...)
	w.awaitReason(joiner, v1alpha1.ReasonSecretNotFound)
	w.awaitInactive("Missing users: [noa]", payments.schedule, payments.rule)
	w.awaitCondition(payments.team, v1alpha1.ConditionActive, v1alpha1.ReasonActive, "would page ada", "[noa]")
	w.terdut.expectRota("ada ada ada ada ada ada ada")
}

func TestOneUserListServesAServerAndShowsUsersMadeByHand(t *testing.T) {
	w := newWorld(t, withUsers("ada"))
	w.judgeByPeopleAlone()
	var objects, needBob []client.Object
	for _, team := range []string{"payments", "search", "storage"} {
		c := w.crew(team, "ada", "bob")
		objects, needBob = append(objects, c.objects()...), append(needBob, c.rule, c.schedule)
	}
	w.create(objects...)
	w.awaitInactive("Missing users: [bob]", needBob...)

	w.terdut.addUsers("bob")
	w.awaitReady(objects...)
	w.awaitActive(objects...)

	w.terdut.Edit(func(s *faketerdut.State) { s.User("bob").NtfyTopic = "" })
	w.awaitInactive("Inactive users: [bob]", needBob...)

	// The bound is in intervals and not in probes, since a busy machine may skip a probe.
	w.terdut.ClearRequests()
	w.terdut.awaitReads(usersRoute, 6)
	times := w.terdut.timesOf(http.MethodGet + " " + usersRoute)
	if intervals := int(times[len(times)-1].Sub(times[0]) / often); len(times) > intervals+3 {
		t.Errorf("%d objects caused %d lists of users in %d intervals", len(objects), len(times), intervals)
	}
	w.terdut.expectWrites()
}

func TestATopicComesFromASecretOrIsLeftAlone(t *testing.T) {
	const first, second = "only-ada-knows-this", "and-later-only-this"
	w := newWorld(t, withoutDriftChecks, withUsers("ada"))
	w.keepSecret(first)
	w.keepSecret(second)
	expectTopic := func(want string, writes ...string) {
		t.Helper()
		awaitEqual(t, "the topic", func() string { return w.terdut.Snapshot().User("ada").NtfyTopic }, want)
		w.terdut.expectWrites(writes...)
	}
	const setTopic = "PUT /api/users/1/notify"

	ada := w.user("ada")
	ada.Spec.Email, ada.Spec.NtfyTopic = "", nil
	w.apply(ada)
	expectTopic("ada-pages")

	topics := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: w.namespace + "-topics"}}
	w.edit(ada, func() { ada.Spec.NtfyTopicSecretRef = &v1alpha1.SecretKeyReference{Name: topics.Name, Key: "ada"} })
	w.awaitReason(ada, v1alpha1.ReasonSecretNotFound, topics.Name)
	expectTopic("ada-pages")

	topics.Data = map[string][]byte{"ada": []byte(first + "\n")}
	w.create(topics)
	w.awaitReady(ada)
	expectTopic(first, setTopic)

	w.edit(topics, func() { topics.Data["ada"] = []byte(second) })
	expectTopic(second, setTopic)

	// Losing the Secret must not cost anyone their pages.
	w.remove(topics)
	w.awaitReason(ada, v1alpha1.ReasonSecretNotFound)
	expectTopic(second)
}

func TestOnlyAUserWhoHasToBeCreatedNeedsAnEmailAddress(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("Ada"))
	ada, bob := w.user("ada"), w.user("bob")
	ada.Spec.Email, ada.Spec.NtfyTopic, bob.Spec.Email = "", nil, ""

	w.create(ada, bob)
	w.awaitReady(ada)
	equal(t, "the id of Ada", ada.Status.UserID, 1)
	w.awaitReason(bob, v1alpha1.ReasonInvalidSpec, "spec.email")
	w.terdut.expectWrites()
}

func TestATeamAnswersOnlyForTheMembersThatItHasListed(t *testing.T) {
	w := newWorld(t, withoutOperator, withUsers("ada", "grace", "linus", "ken"))
	w.judgeByPeopleAlone()
	w.terdut.Edit(func(s *faketerdut.State) {
		s.Teams = []faketerdut.Team{{Name: "payments", Members: []faketerdut.Member{
			{UserID: s.User("ken").ID, Role: "owner"}, {UserID: s.User("grace").ID, Role: "member"},
		}}}
		s.User("ken").NtfyTopic = ""
		s.Teams[0].Schedule = []faketerdut.Shift{{Date: day(0), UserID: s.User("ada").ID}}
	})
	w.startOperator()
	team := w.team("payments")
	team.Spec.Members = []v1alpha1.Member{{Username: "Ada", Role: v1alpha1.RoleOwner}, {Username: "grace"}, {Username: "linus"}}

	w.apply(team)
	w.awaitActive(team)
	equal(t, "the members", w.terdut.members(), []string{"ada owner", "grace member", "ken owner", "linus member"})
	w.terdut.expectWrites("POST /api/teams/1/members", "POST /api/teams/1/members")

	// Order means nothing, on either side.
	w.terdut.SetQuirks(faketerdut.Quirks{ReverseOrder: true})
	w.edit(team, func() { slices.Reverse(team.Spec.Members) })
	w.awaitReady(team)
	w.terdut.awaitReads(membersRoute, 2)
	w.terdut.expectWrites()

	// The schema cannot see that these are one person.
	w.edit(team, func() { team.Spec.Members = asMembers("ada", "Ada") })
	w.awaitReason(team, v1alpha1.ReasonInvalidSpec, "spec.members[1].username", "twice")
	w.terdut.expectWrites()

	w.edit(team, func() { team.Spec.Members = nil })
	w.awaitReady(team)
	equal(t, "the members", w.terdut.members(), []string{"ken owner"})
	w.terdut.expectWrites("DELETE /api/teams/1/members/1", "DELETE /api/teams/1/members/2", "DELETE /api/teams/1/members/3")

	// Whoever was dropped, and is then added by hand, stays.
	w.terdut.Edit(func(s *faketerdut.State) {
		s.Teams[0].Members = append(s.Teams[0].Members, faketerdut.Member{UserID: s.User("linus").ID, Role: "member"})
	})
	w.edit(team, func() { team.Spec.Members = asMembers("ada") })
	w.awaitReady(team)
	equal(t, "the members", w.terdut.members(), []string{"ada member", "ken owner", "linus member"})
}

func TestAWholeTeamComesUpInAnyOrderAndGoesAllAtOnce(t *testing.T) {
	w := newWorld(t, unconnected, withoutDriftChecks)
	w.judgeByPeopleAlone()
	people := []v1alpha1.Name{"ada", "grace", "linus", "ken", "barbara"}

	for seed := range uint64(4) {
		payments := w.crew("payments", people...)
		payments.team.Spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete
		payments.rule.Spec.Levels[0].Targets = []v1alpha1.Target{whoeverIsOnCall}
		objects := payments.objects()
		for _, name := range people {
			user := w.user(string(name))
			user.Spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete
			objects = append(objects, user)
		}
		for _, name := range []string{"prometheus", "loki", "backup"} {
			objects = append(objects, w.deadmanSwitch("payments", name))
		}
		random := rand.New(rand.NewPCG(seed, 0))
		shuffled := func(verb string) []client.Object {
			all := slices.Concat(objects, w.terdut.connection())
			random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			t.Logf("seed %d %s %s", seed, verb, strings.Join(described(all...), ", "))
			return all
		}

		w.create(shuffled("applies")...)
		w.awaitReady(objects...)
		w.awaitActive(payments.objects()...)
		team := w.terdut.team("payments")
		equal(t, "the members, levels and switches", []int{len(team.Members), len(team.Escalation.Levels), len(team.Switches)}, []int{5, 5, 3})
		// Today goes to whoever existed first, and nobody is relieved in the middle of a day.
		awaitEqual(t, "the days after today", func() []string { return w.terdut.rota(1, 6) }, strings.Fields("grace linus ken barbara ada grace"))

		w.remove(shuffled("deletes")...)
		equal(t, "what Terdut holds", w.terdut.Snapshot(), faketerdut.State{})
	}
}

func TestAUserWhoIsToBeDeletedWaitsForWhatStillPagesThem(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada"))
	w.judgeByPeopleAlone()
	bob, kept := w.user("bob"), w.user("ada")
	bob.Spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete
	w.apply(bob, kept)
	payments := w.crew("payments", "bob", "ada")
	w.apply(payments.objects()...)
	w.terdut.takeWrites()

	// A user who stays in Terdut has nothing to wait for.
	w.remove(kept)
	w.delete(bob)
	w.awaitReason(bob, v1alpha1.ReasonInUse, "TerdutTeam", "TerdutEscalationRule", "TerdutSchedule")
	w.terdut.expectWrites()

	for _, drop := range w.farewells(payments, "bob") {
		drop()
	}
	w.awaitGone(bob)
	equal(t, "bob in Terdut", w.terdut.Snapshot().User("bob"), nil)

	// He was on call, and took the rest of today with him.
	awaitEqual(t, "the schedule", func() []string { return w.terdut.rota(0, 6) }, slices.Repeat([]string{"ada"}, 7))
	w.awaitActive(payments.objects()...)
}

// farewells gives the edits that take someone out of the team, the rule and the schedule. Each waits for its effect.
func (w *world) farewells(c crew, leaver v1alpha1.Name) []func() {
	settled := func(object client.Object, change func()) func() {
		return func() {
			w.edit(object, change)
			w.awaitReady(object)
		}
	}
	return []func(){
		settled(c.team, func() {
			c.team.Spec.Members = slices.DeleteFunc(c.team.Spec.Members, func(m v1alpha1.Member) bool { return m.Username == leaver })
		}),
		settled(c.rule, func() {
			c.rule.Spec.Levels = slices.DeleteFunc(c.rule.Spec.Levels, func(l v1alpha1.Level) bool { return l.Targets[0].Username == leaver })
		}),
		settled(c.schedule, func() {
			c.schedule.Spec.Users = slices.DeleteFunc(c.schedule.Spec.Users, func(name v1alpha1.Name) bool { return name == leaver })
		}),
	}
}

func TestOneCommitDropsSomeoneFromEverythingInAnyOrder(t *testing.T) {
	// Each order of team, rule and schedule, with the deletion of the user (3) at every place among them.
	orders := [][]int{{3, 0, 1, 2}, {0, 3, 2, 1}, {1, 0, 3, 2}, {1, 2, 0, 3}, {3, 2, 0, 1}, {2, 3, 1, 0}}
	w := newWorld(t, withoutDriftChecks, withUsers("ada"))
	w.judgeByPeopleAlone()
	people := []v1alpha1.Name{"ada"}
	var leavers []client.Object
	for i := range orders {
		leaver := w.user(fmt.Sprint("leaver-", i))
		leaver.Spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete
		people, leavers = append(people, leaver.Spec.Username), append(leavers, leaver)
	}
	w.apply(leavers...)
	payments := w.crew("payments", slices.Clone(people)...)
	w.apply(payments.objects()...)

	for i, order := range orders {
		steps := append(w.farewells(payments, people[i+1]), func() { w.delete(leavers[i]) })
		for _, step := range order {
			steps[step]()
		}
		w.awaitGone(leavers[i])
		w.awaitReady(payments.objects()...)
		w.awaitActive(payments.objects()...)
	}

	equal(t, "the number of users", len(w.terdut.Snapshot().Users), 1)
	equal(t, "the members", w.terdut.members(), []string{"ada member"})
	equal(t, "the ladder", w.terdut.ladder(), []string{"[ada] 300s"})
	equal(t, "the schedule", w.terdut.rota(0, 6), slices.Repeat([]string{"ada"}, 7))
}
