package refs

import (
	"slices"
	"strconv"
	"strings"
)

// indexName is the one index that every kind's cache has.
const indexName = "refs"

// IndexKey is something that objects depend on. Each object is indexed by all of its keys, so that
// a change finds the objects that it concerns without a search.
type IndexKey string

// BySecret finds the objects that read a Secret in the operator's namespace.
func BySecret(name string) IndexKey { return IndexKey("secret/" + name) }

// ByTeam finds the objects that refer to the TerdutTeam with this key.
func ByTeam(key string) IndexKey { return IndexKey("team/" + key) }

// ByBinding finds a namespace's bindings for a server, and the objects that need one.
func ByBinding(namespace, server string) IndexKey {
	return IndexKey("binding/" + namespace + "/" + server)
}

// ByOnCall finds the objects that depend on who is on call in the TerdutTeam with this key.
func ByOnCall(teamKey string) IndexKey { return IndexKey("on-call/" + teamKey) }

// ByChild finds the parent of a generated object, and any parent that wants that object's name.
func ByChild(key string) IndexKey { return IndexKey("child/" + key) }

// ByUser finds the objects that name a user, in any letter case.
func ByUser(username string) IndexKey { return IndexKey("user/" + strings.ToLower(username)) }

// ByID finds, within one kind, the objects whose resource has this id in Terdut, and the TerdutTeams that give it as teamID.
func ByID(id int64) IndexKey { return IndexKey("id/" + strconv.FormatInt(id, 10)) }

// ByRemoteTeam finds the objects that have a record in the team of this id.
func ByRemoteTeam(id int64) IndexKey { return IndexKey("remote-team/" + strconv.FormatInt(id, 10)) }

// byServer finds objects by the server in their spec, and byRemoteServer by their records.
func byServer(name string) IndexKey       { return IndexKey("server/" + name) }
func byRemoteServer(name string) IndexKey { return IndexKey("remote-server/" + name) }

// ByBorrowedSecret finds the objects that read a webhook's URL from a Secret which they did not make.
func ByBorrowedSecret(namespace, name string) IndexKey {
	return IndexKey("borrowed/" + namespace + "/" + name)
}

// byUnapplied finds the objects of a Helm release that have no record yet.
func byUnapplied(release string) IndexKey { return IndexKey("unapplied/" + release) }

// byClaim finds the objects of one TerdutTeam that want a name. With an empty teamKey, byClaim finds the objects that
// want the name on a server, such as teams and users. A default name is clusterName/namespace/name. An index function
// cannot look up the clusterName, so the key keeps only the name's last two segments.
func byClaim(teamKey, name string) IndexKey {
	if last := strings.LastIndexByte(name, '/'); last >= 0 {
		name = name[strings.LastIndexByte(name[:last], '/')+1:]
	}
	return IndexKey("claim/" + teamKey + "/" + name)
}

// byReleased finds the objects that are being deleted and still hold a claim. Their TerdutTeam may be gone already.
func byReleased(c claim) IndexKey {
	return IndexKey("released/" + strconv.FormatInt(c.team, 10) + "/" + c.name)
}

func (o Object) indexKeys() (keys []IndexKey) {
	add := func(more ...IndexKey) { keys = append(keys, more...) }
	add(o.IndexKeys...)
	if o.Team != nil {
		add(ByTeam(o.teamKey()))
	} else {
		add(byServer(o.Server))
	}
	if o.Grant != nil {
		add(ByBinding(o.GetNamespace(), o.Server))
	}
	if o.Secret != "" {
		add(BySecret(o.Secret))
	}
	if o.BorrowsSecret != "" {
		add(ByBorrowedSecret(o.GetNamespace(), o.BorrowsSecret))
	}
	if release := o.helmRelease(); release != "" && o.Remote() == nil {
		add(byUnapplied(release))
	}
	for _, username := range slices.Concat(o.Users, o.Mentions) {
		add(ByUser(username))
	}
	if o.Claim != nil {
		add(byClaim(o.teamKey(), o.Claim("")))
	}
	if o.Claim != nil && o.Remote() != nil && o.Deleting() {
		add(byReleased(heldClaim(o)))
	}
	if remote := o.Remote(); remote != nil && remote.ID != 0 {
		add(ByID(remote.ID))
	}
	for _, place := range o.Places() {
		add(byRemoteServer(place.Server), ByRemoteTeam(place.Team.ID))
	}
	return keys
}
