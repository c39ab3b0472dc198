package operator

import (
	"strconv"
	"strings"
)

// topicIndex is the one index of every kind.
const topicIndex = "topic"

// topic is something that objects depend on. Each object is filed under its topics, so that a
// change finds all whom it concerns without a search.
type topic string

func secretTopic(name string) topic { return topic("secret/" + name) }

// serverTopic is for objects that name the server, and appliedTopic for all that are applied on it.
func serverTopic(name string) topic  { return topic("server/" + name) }
func appliedTopic(name string) topic { return topic("applied/" + name) }

// teamTopic is for objects that name the TerdutTeam, and appliedInTopic for all that are applied
// in a remote team of that id, through whichever object.
func teamTopic(key string) topic      { return topic("team/" + key) }
func appliedInTopic(team int64) topic { return topic("applied-in/" + strconv.FormatInt(team, 10)) }

func bindingTopic(namespace, server string) topic {
	return topic("binding/" + namespace + "/" + server)
}
func onCallTopic(teamKey string) topic  { return topic("on-call/" + teamKey) }
func childTopic(parentKey string) topic { return topic("child/" + parentKey) }
func userTopic(username string) topic   { return topic("user/" + strings.ToLower(username)) }

// idTopic and claimTopic are looked up within one kind.
func idTopic(id int64) topic { return topic("id/" + strconv.FormatInt(id, 10)) }

// claimTopic goes by the last two segments of a name, since an index cannot know the cluster name
// that a default name starts with.
func claimTopic(name string) topic {
	if last := strings.LastIndexByte(name, '/'); last >= 0 {
		name = name[strings.LastIndexByte(name[:last], '/')+1:]
	}
	return topic("claim/" + name)
}

func (o outline) topics() []string {
	var topics []string
	add := func(more ...topic) {
		for _, t := range more {
			topics = append(topics, string(t))
		}
	}
	add(o.more...)
	if o.team != nil {
		add(teamTopic(o.teamKey()))
	} else {
		add(serverTopic(o.server))
	}
	if o.grant != nil {
		add(bindingTopic(o.GetNamespace(), o.server))
	}
	if o.secret != "" {
		add(secretTopic(o.secret))
	}
	if o.claim != nil {
		add(claimTopic(o.claim("")))
	}
	for _, usernames := range [][]string{o.people, o.bystanders} {
		for _, username := range usernames {
			add(userTopic(username))
		}
	}
	if remote := o.remote(); remote != nil {
		add(appliedTopic(remote.Server), appliedInTopic(remote.Team.ID))
		if remote.ID != 0 {
			add(idTopic(remote.ID))
		}
	}
	return topics
}
