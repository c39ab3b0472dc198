package testpage

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"
)

// These times are Alertmanager's.
const (
	// peerTimeout is how long a replica waits, for each replica before it, until it notifies. This is the default of
	// --cluster.peer-timeout, which the API does not show.
	peerTimeout = 15 * time.Second
	// shortestRetries is how long a failing webhook is retried if the group_interval is shorter than this.
	shortestRetries      = 10 * time.Second
	defaultGroupInterval = model.Duration(5 * time.Minute)
)

// status is what Alertmanager's status tells about when and where it notifies. The zero status knows nothing.
type status struct {
	// peerWait is how long the last replica holds a notification back.
	peerWait  time.Duration
	Route     configRoute      `yaml:"route"`
	Receivers []configReceiver `yaml:"receivers"`
}

type configRoute struct {
	Receiver      string         `yaml:"receiver"`
	GroupInterval model.Duration `yaml:"group_interval"`
	Routes        []configRoute  `yaml:"routes"`
}

type configReceiver struct {
	Name     string     `yaml:"name"`
	Webhooks []struct{} `yaml:"webhook_configs"`
}

func (a *Alertmanager) status(ctx context.Context) (status, error) {
	body, err := a.send(ctx, http.MethodGet, routeStatus, nil, nil)
	if err != nil {
		return status{}, err
	}
	var reply struct {
		Cluster struct {
			Peers []struct{} `json:"peers"`
		} `json:"cluster"`
		Config struct {
			Original string `json:"original"`
		} `json:"config"`
	}
	var s status
	if json.Unmarshal(body, &reply) != nil || yaml.Unmarshal([]byte(reply.Config.Original), &s) != nil {
		return status{}, &alertmanagerError{cause: "the reply to GET " + routeStatus + " is not its status"}
	}
	s.peerWait = time.Duration(max(len(reply.Cluster.Peers)-1, 0)) * peerTimeout // The peers include this replica.
	return s, nil
}

// webhooksOf counts the webhooks of some receivers. A receiver that the status does not show is taken to have one.
func (s status) webhooksOf(receivers []string) (count int) {
	for _, name := range receivers {
		if i := slices.IndexFunc(s.Receivers, func(r configReceiver) bool { return r.Name == name }); i >= 0 {
			count += len(s.Receivers[i].Webhooks)
		} else {
			count++
		}
	}
	return count
}

// retriesOf gives the longest time for which Alertmanager retries a notification to one of some receivers.
func (s status) retriesOf(receivers []string) time.Duration {
	var longest model.Duration
	var visit func(route, parent configRoute)
	visit = func(route, parent configRoute) {
		route.Receiver = cmp.Or(route.Receiver, parent.Receiver)
		route.GroupInterval = cmp.Or(route.GroupInterval, parent.GroupInterval)
		if slices.Contains(receivers, route.Receiver) {
			longest = max(longest, route.GroupInterval)
		}
		for _, inner := range route.Routes {
			visit(inner, route)
		}
	}
	visit(s.Route, configRoute{GroupInterval: defaultGroupInterval})
	return max(time.Duration(cmp.Or(longest, defaultGroupInterval)), shortestRetries)
}
