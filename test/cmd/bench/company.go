package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// perTeam is how many members, and how many switches, each team of a company has.
const perTeam = 10

// company is some manifests, and the site that they are for.
type company struct {
	*site
	// objects stay as they were written: only copies are sent to the API server.
	objects []client.Object
}

func username(i int) string { return fmt.Sprintf("user-%04d", i) }

func (c *company) addUsers(n int) {
	for i := range n {
		c.objects = append(c.objects, &v1alpha1.TerdutUser{
			ObjectMeta: metav1.ObjectMeta{Name: username(i)},
			Spec: v1alpha1.TerdutUserSpec{
				ServerRef: serverRef, Email: username(i) + "@example.com", NtfyTopic: new(username(i) + "-pages"),
				DeletionPolicy: v1alpha1.DeletionPolicyDelete,
			},
		})
	}
}

// addTeam adds a team and its namespace's binding, and gives the team's members.
func (c *company) addTeam(i, members int) (named metav1.ObjectMeta, people []v1alpha1.Name) {
	named = metav1.ObjectMeta{Namespace: teamName(i), Name: teamName(i)}
	team := &v1alpha1.TerdutTeam{ObjectMeta: named, Spec: v1alpha1.TerdutTeamSpec{ServerRef: serverRef}}
	for j := range members {
		people = append(people, v1alpha1.Name(username(i*members+j)))
		team.Spec.Members = append(team.Spec.Members, v1alpha1.Member{Username: people[j]})
	}
	c.objects = append(c.objects, team, &v1alpha1.TerdutServerBinding{
		ObjectMeta: named, Spec: v1alpha1.TerdutServerBindingSpec{ServerRef: serverRef},
	})
	return named, people
}

func (c *company) addSource(named metav1.ObjectMeta, team string) {
	c.objects = append(c.objects, &v1alpha1.TerdutAlertSource{ObjectMeta: named, Spec: v1alpha1.TerdutAlertSourceSpec{
		TeamRef: v1alpha1.TeamReference{Name: team}, Route: &v1alpha1.Route{}, Heartbeat: &v1alpha1.Heartbeat{},
	}})
}

// addEverything gives each team its own users, a layered schedule, a ladder, a source and switches.
func (c *company) addEverything(teams int) {
	c.addUsers(teams * perTeam)
	for i := range teams {
		named, people := c.addTeam(i, perTeam)
		ref := v1alpha1.TeamReference{Name: named.Name}
		c.addSource(named, named.Name)
		layers := []v1alpha1.Layer{
			{From: "2025-06-02", Users: people[:8]},
			{From: "2025-01-04", Days: []v1alpha1.Weekday{"Sat", "Sun"}, Users: people[8:]},
		}
		lead := v1alpha1.Target{Type: v1alpha1.TargetUser, Username: people[0]}
		levels := []v1alpha1.Level{
			{Timeout: "5m", Targets: []v1alpha1.Target{{Type: v1alpha1.TargetOnCall}}},
			{Timeout: "5m", Targets: []v1alpha1.Target{{Type: v1alpha1.TargetNextOnCall}, lead}},
		}
		c.objects = append(c.objects,
			&v1alpha1.TerdutSchedule{ObjectMeta: named, Spec: v1alpha1.TerdutScheduleSpec{
				TeamRef: &ref, Users: people[:6], StartDate: "2025-01-06", Layers: layers,
			}},
			&v1alpha1.TerdutEscalationRule{ObjectMeta: named, Spec: v1alpha1.TerdutEscalationRuleSpec{
				TeamRef: ref, Levels: levels,
			}})
		for j := range perTeam {
			c.objects = append(c.objects, newSwitch(named.Namespace, named.Name, j))
		}
	}
}

// setUp gives a Ready server with so many teams, and the manifests of so many fed switches, in a random order.
func (s *stage) setUp(ctx context.Context, teams, switches int) (*company, error) {
	at, err := s.addSite(ctx, teams)
	if err != nil {
		return nil, err
	}
	at.feed(switches)
	c := &company{site: at}
	for _, i := range rand.New(rand.NewPCG(1, uint64(s.round))).Perm(switches) {
		c.objects = append(c.objects, newSwitch(mainNamespace, teamName(i%teams), i))
	}
	return c, nil
}

// each makes one request for each of the company's objects.
func (c *company) each(request func(client.Object) error) error {
	return inParallel(len(c.objects), func(i int) error { return request(c.objects[i].DeepCopyObject().(client.Object)) })
}
