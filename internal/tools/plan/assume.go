package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/simulate"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/alertsource"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/team"
	"github.com/terdut-operator/terdut-operator/service/user"
)

// Files seldom hold all that they need: an administrator keeps the server and the bindings, and the Secrets are never in
// Git. This file supplies those, so that their absence raises no false alarm.

// keptElsewhere says whether the new files leave a kind to someone else. What kubectl's output has of it then stays.
func keptElsewhere[T manifest.Typed](p *planner) bool {
	if has[T](p.is) {
		return false
	}
	for key, obj := range each[T](p.was) {
		if obj.GetUID() != "" {
			p.is.objects[key] = obj
		}
	}
	return !has[T](p.was)
}

// assumeServers supplies default, and the servers that were in use before the edit. A new name may be a typo.
func (p *planner) assumeServers() {
	inNeither := keptElsewhere[*v1alpha1.TerdutServer](p)
	if has[*v1alpha1.TerdutServer](p.was) || !inNeither && len(p.was.objects) == 0 {
		return
	}
	first := p.was
	if len(first.objects) == 0 {
		first = p.is
	}
	names := map[string]bool{}
	for _, obj := range first.objects {
		names[serverOf(obj)] = true
	}
	for _, obj := range p.is.objects {
		names["default"] = names["default"] || serverOf(obj) == "default"
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		key := manifest.Key{Kind: refs.KindServer, Name: name}
		if name == "" || !names[name] {
			continue
		}
		if p.is.objects[key] == nil {
			p.is.objects[key] = &v1alpha1.TerdutServer{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.TerdutServerSpec{Endpoint: "http://" + name}}
			p.report.NotChecked = append(p.report.NotChecked, fmt.Sprintf("that %s exists, and has no clusterName", key))
		}
		if len(p.was.objects) > 0 {
			p.was.objects[key] = p.is.objects[key]
		}
	}
}

// assumeBindings allows every namespace of a version that has no binding. If the edit adds the first, the others stay.
func (p *planner) assumeBindings() {
	inNeither := keptElsewhere[*v1alpha1.TerdutServerBinding](p)
	allow := func(users version, in ...version) {
		for key, obj := range each[manifest.Typed](users) {
			if server := serverOf(obj); server != "" && key.Namespace != "" {
				binding := &v1alpha1.TerdutServerBinding{Spec: v1alpha1.TerdutServerBindingSpec{ServerRef: v1alpha1.ServerReference{Name: server}}}
				for _, v := range in {
					v.objects[manifest.Key{Kind: refs.KindBinding, Namespace: key.Namespace, Name: "assumed:" + server}] = binding
				}
			}
		}
	}
	if !has[*v1alpha1.TerdutServerBinding](p.was) {
		allow(p.was, p.was, p.is)
	}
	if inNeither {
		allow(p.is, p.is)
		p.report.NotChecked = append(p.report.NotChecked, "bindings")
	}
}

// assumeTerdut fills each store that is no copy of the real one with what the files only refer to.
func (p *planner) assumeTerdut() {
	usernames := p.assumeUsers()
	for name, store := range p.servers.stores {
		if name == p.servers.live {
			continue
		}
		for _, username := range usernames {
			store.Users = append(store.Users, memterdut.User{Username: username, NtfyTopic: placeholder})
		}
		for _, obj := range each[*v1alpha1.TerdutTeam](p.was, p.is) {
			if id := obj.Spec.TeamID; id != 0 && p.servers.storeOf[serverOf(obj)] == name && !slices.ContainsFunc(store.Teams, func(t memterdut.Team) bool { return t.ID == id }) {
				known := cmp.Or(obj.Status.Remote, &v1alpha1.Remote{})
				store.Teams = append(store.Teams, memterdut.Team{ID: id, Name: cmp.Or(known.Name, fmt.Sprint("id ", id))})
			}
		}
		store.Tidy()
		p.restoreDays(name, store)
	}
}

// restoreDays gives Terdut the days that the statuses in kubectl's output show, and that the specs alone would not:
// today's, and those that were swapped.
func (p *planner) restoreDays(name string, store *memterdut.Store) {
	for _, obj := range each[*v1alpha1.TerdutSchedule](p.was) {
		remote, days := obj.Status.Remote, &store.Schedule
		if remote == nil || p.servers.storeOf[remote.Server] != name {
			continue
		}
		if ref := obj.Spec.TeamRef; ref != nil {
			declared, ok := p.was.objects[manifest.Key{Kind: refs.KindTeam, Namespace: cmp.Or(ref.Namespace, obj.Namespace), Name: ref.Name}].(*v1alpha1.TerdutTeam)
			if !ok || declared.Spec.TeamID != 0 || store.Team(team.Name(declared)) != nil {
				continue
			}
			days = &memterdut.Insert(store, &store.Teams, memterdut.Team{Name: team.Name(declared)}).Schedule
		}
		holders := map[string]string{date(p.Now): obj.Status.OnCall}
		for _, kept := range obj.Status.KeptDays {
			for day := p.today(); date(day) <= kept.To && day.Before(p.Now.AddDate(1, 0, 1)); day = day.Add(24 * time.Hour) {
				if date(day) >= kept.From {
					holders[date(day)] = kept.Username
				}
			}
		}
		for _, day := range slices.Sorted(maps.Keys(holders)) {
			if username := holders[day]; username != "" {
				holder := store.User(username)
				if holder == nil {
					holder = memterdut.Insert(store, &store.Users, memterdut.User{Username: username, NtfyTopic: placeholder})
				}
				memterdut.Insert(store, days, memterdut.Shift{Date: day, UserID: holder.ID})
			}
		}
	}
}

// assumeSecrets makes up the Secrets that the objects read. A topic is the one that Terdut holds, if that is known, and
// otherwise differs for each reference.
func (p *planner) assumeSecrets() error {
	secrets := map[manifest.Key]*corev1.Secret{}
	put := func(namespace string, ref v1alpha1.SecretKeyReference, value string) {
		key := manifest.Key{Kind: "Secret", Namespace: namespace, Name: ref.Name}
		secrets[key] = cmp.Or(secrets[key], &corev1.Secret{Data: map[string][]byte{}})
		if secrets[key].Data[ref.Key] == nil {
			secrets[key].Data[ref.Key] = []byte(value)
		}
	}
	put(simulate.Namespace, v1alpha1.SecretKeyReference{Name: placeholder, Key: placeholder}, placeholder)

	held := map[string]string{}
	for _, u := range cmp.Or(p.servers.stores[p.servers.live], &memterdut.Store{}).Users {
		held[strings.ToLower(u.Username)] = u.NtfyTopic
	}
	for _, obj := range each[*v1alpha1.TerdutUser](p.was, p.is) {
		username := strings.ToLower(user.Name(obj))
		if ref := obj.Spec.NtfyTopicSecretRef; ref != nil {
			put(simulate.Namespace, *ref, cmp.Or(held[username], converge.Digest(ref.Name+"/"+ref.Key)))
			delete(held, username) // Another reference in the new files is an edit.
		}
	}

	for key, obj := range each[*v1alpha1.TerdutAlertSource](p.was, p.is) {
		if ref := obj.Spec.ExistingURLSecretRef; ref != nil {
			put(key.Namespace, *ref, "http://"+placeholder+"/api/integrations/"+placeholder+"/alertmanager")
		}
	}
	for key, obj := range each[*v1alpha1.TerdutAlertSource](p.was, p.is) {
		delete(secrets, manifest.Key{Kind: "Secret", Namespace: key.Namespace, Name: alertsource.SecretName(obj)})
	}
	for key, secret := range secrets {
		if err := p.cluster.add(key, secret); err != nil {
			return err
		}
	}
	return nil
}
