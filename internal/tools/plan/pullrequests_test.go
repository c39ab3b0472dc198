package plan

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestOrdinaryPullRequests(t *testing.T) {
	base := sample(t)
	const watchdog = "timeout: 15m}"
	schedule := func(field string) repository { return base.edited(t, "horizonDays: 21", "horizonDays: 21\n  "+field) }
	allAway := schedule("away: [{username: noa, from: 2027-02-09, to: 2027-02-10}, {username: linus, from: 2027-02-09, to: 2027-02-10}]")
	paused := base.edited(t, "heartbeat: {}", `heartbeat: {pauseFrom: "2027-02-03T00:00:00Z", pauseUntil: "2027-02-13T00:00:00Z"}`)
	pausedTooLong := base.edited(t, watchdog, `timeout: 15m, pauseUntil: "2028-02-02T09:00:00Z"}`)
	existingURL := base.edited(t, "route: {}, heartbeat: {}", "route: {}, existingURLSecretRef: {name: url, key: url}").
		with("TerdutAlertSource", "metadata: {name: second, namespace: payments}\nspec: {teamRef: {name: payments}, existingURLSecretRef: {name: url, key: url}}")
	server := base.with("TerdutServer", "metadata: {name: default}\nspec: {endpoint: 'http://old', apiKeySecretRef: {name: key}}")
	for _, c := range []struct {
		name     string
		old, new repository
		want     string
	}{
		{name: "nothing", new: base, want: `Passed. No changes. 2 teams unchanged.`},
		{name: "a switch is renamed", new: base.edited(t, "name: watchdog", "name: w2"), want: `
			Blocked. 1 to add, 0 to change, 1 to delete; 1 loss; 1 warning. 1 team unchanged.
			team search
			  -/+ switch search/watchdog -> search/w2   replaced, and unarmed until its first heartbeat
			loss: switch search/watchdog is deleted and made again [search/switch/watchdog]
			warning: line 49: TerdutDeadmanSwitch search/w2: switch search/watchdog is replaced, and unarmed until its first heartbeat; to keep it, set spec.name: search/watchdog (if its server has no clusterName)`},
		{name: "a switch is renamed and keeps its name in Terdut", new: base.edited(t, "name: watchdog", "name: w2", watchdog, "timeout: 15m, name: search/watchdog}"), want: `Passed. No changes. 2 teams unchanged.`},
		{name: "a rename with a typo in teamRef", new: base.edited(t, "name: watchdog", "name: w2", "search}, matcher", "serach}, matcher"), want: `
			Blocked. 0 to add, 0 to change, 1 to delete; 1 loss; 1 error. 1 team unchanged.
			team search
			  -   switch search/watchdog   nothing watches its heartbeat
			loss: switch search/watchdog is deleted [search/switch/watchdog]
			error: line 50: TerdutDeadmanSwitch search/w2: TerdutTeam search/serach does not exist; create it, or correct the name and namespace in spec.teamRef; did you mean "search"? [serach/switch/w2:TeamNotFound]`},
		{name: "a typo in members", new: base.edited(t, "username: linus", "username: lnius"), want: `
			Blocked. 0 to add, 0 to change, 0 to delete, 1 field edited; 1 error. 1 team unchanged.
			team search
			  ~   TerdutTeam search/search   members[0].username: linus -> lnius
			error: line 30: TerdutTeam search/search: there is no user "lnius"; did you mean "linus"? [search/team:NoUser-lnius]`},
		{name: "two names that are no TerdutUser", new: base.edited(t, "- {username: noa}", "- {username: noa}\n    - {username: oza}\n    - {username: bo}"), want: `
			Blocked. 0 to add, 0 to change, 0 to delete, 2 fields edited; 2 errors. 1 team unchanged.
			team search
			  ~   TerdutTeam search/search   members[2]: none -> {role: Member, username: oza}
			  ~   TerdutTeam search/search   members[3]: none -> {role: Member, username: bo}
			error: line 32: TerdutTeam search/search: there is no user "oza"; did you mean "oz"? [search/team:NoUser-oza]
			error: line 33: TerdutTeam search/search: there is no user "bo" [search/team:NoUser-bo]`},
		{name: "seconds for minutes", new: base.edited(t, "15m", "15s"), want: `
			Passed. 0 to add, 1 to change, 0 to delete; 1 warning. 1 team unchanged.
			team search
			  ~   switch search/watchdog   timeout 15m -> 15s
			warning: line 50: TerdutDeadmanSwitch search/watchdog: switch search/watchdog has a timeout of only 15s`},
		{name: "a new matcher", new: base.edited(t, "=Watchdog", "=Heartbeat"), want: `
			Passed. 0 to add, 1 to change, 0 to delete; 1 warning. 1 team unchanged.
			team search
			  ~   switch search/watchdog   matcher alertname=Watchdog -> alertname=Heartbeat
			warning: line 50: TerdutDeadmanSwitch search/watchdog: switch search/watchdog gets a new matcher, and is unarmed until a heartbeat matches that`},
		{name: "someone takes another's place", new: base.edited(t, "username: noa", "username: oz", "linus, noa", "linus, oz"), want: `
			Passed. 1 to add, 1 to change, 1 to delete, 1 field edited. 1 team unchanged.
			team search
			  -   member noa
			  +   member oz                      role member
			  ~   on call 2027-02-08 to 02-14    noa -> oz
			  ~   TerdutSchedule search/search   users: [linus, noa] -> [linus, oz]`},
		{name: "a holiday", new: base.edited(t, "horizonDays: 21", "horizonDays: 21\n  away: [{username: noa, from: 2027-02-08, to: 2027-02-14}]"), want: `
			Passed. 0 to add, 1 to change, 0 to delete, 1 field edited; 1 warning. 1 team unchanged.
			team search
			  ~   on call 2027-02-08 to 02-14    noa -> linus
			  ~   TerdutSchedule search/search   away: none -> [{from: 2027-02-08, to: 2027-02-14, username: noa}]
			warning: line 36: TerdutSchedule search/search: linus is on call for two or more shifts in a row, from 2027-02-01`},
		{name: "a holiday beyond the horizon", new: base.edited(t, "horizonDays: 21", "horizonDays: 21\n  away: [{username: noa, from: 2027-03-09, to: 2027-03-10}]"), want: `
			Passed. 0 to add, 1 to change, 0 to delete, 1 field edited. 1 team unchanged.
			team search
			  ~   TerdutSchedule search/search   away: none -> [{from: 2027-03-09, to: 2027-03-10, username: noa}]
			  ~   on call from 2027-03-09, beyond the horizon: noa -> linus`},
		{name: "everyone is away", new: allAway, want: `
			Passed. 0 to add, 0 to change, 0 to delete, 1 field edited; 2 warnings. 1 team unchanged.
			team search
			  !   pages nobody who can answer from 2027-02-09
			  ~   TerdutSchedule search/search   away: none -> [{from: 2027-02-09, to: 2027-02-10, username: noa}, {from: 2027-02-09, to: 2027-02-10, username: linus}]
			warning: line 25: TerdutTeam search/search: team search could be paged, and pages nobody who can answer from 2027-02-09: noa is away
			warning: line 41: TerdutSchedule search/search: noa is on call from 2027-02-09, but is away, as everyone is`},
		{name: "everyone was away before", old: allAway, new: allAway.edited(t, "horizonDays: 21", "horizonDays: 21\n  swapPolicy: Revert"), want: `
			Passed. 0 to add, 0 to change, 0 to delete, 1 field edited. 1 team unchanged.
			team search
			  ~   TerdutSchedule search/search   swapPolicy: Keep -> Revert`},
		{name: "a typo in the year of startDate", new: base.edited(t, "2027-02-01", "2028-01-31"), want: `
			Blocked. 0 to add, 0 to change, 0 to delete, 1 field edited; 1 loss. 1 team unchanged.
			team search
			  !   nobody is on call from 2027-02-22, beyond the horizon
			  ~   TerdutSchedule search/search   startDate: 2027-02-01 -> 2028-01-31
			loss: team search loses days on call, the first on 2027-02-22 [search/days]`},
		{name: "a schedule is suspended", new: schedule("suspend: true"), want: `
			Passed. 0 to add, 0 to change, 0 to delete, 1 field edited; 1 warning. 1 team unchanged.
			team search
			  !   no schedule fills the days after 2027-02-21
			  ~   TerdutSchedule search/search   suspend: none -> true
			warning: line 41: TerdutSchedule search/search: its days stay in Terdut, and run out after 2027-02-21`},
		{name: "a pause is planned", new: paused, want: `
			Passed. 0 to add, 1 to change, 0 to delete, 2 fields edited. 1 team unchanged.
			team payments
			  ~   TerdutAlertSource payments/prometheus   heartbeat.pauseFrom: none -> "2027-02-03T00:00:00Z"
			  ~   TerdutAlertSource payments/prometheus   heartbeat.pauseUntil: none -> "2027-02-13T00:00:00Z"
			  ~   switch payments/prometheus-heartbeat is paused from 2027-02-03T00:00:00Z until 2027-02-13T00:00:00Z`},
		{name: "a pause begins at once", new: base.edited(t, watchdog, `timeout: 15m, pauseUntil: "2027-02-02T09:00:00Z"}`), want: `
			Passed. 0 to add, 1 to change, 0 to delete, 1 field edited. 1 team unchanged.
			team search
			  ~   switch search/watchdog                paused from now until 2027-02-02T09:00:00Z; timeout 15m -> 1d15m
			  ~   TerdutDeadmanSwitch search/watchdog   pauseUntil: none -> "2027-02-02T09:00:00Z"`},
		{name: "a pause is too long", new: pausedTooLong, want: `
			Blocked. 0 to add, 0 to change, 0 to delete, 1 field edited; 1 error. 1 team unchanged.
			team search
			  ~   TerdutDeadmanSwitch search/watchdog   pauseUntil: none -> "2028-02-02T09:00:00Z"
			error: line 50: TerdutDeadmanSwitch search/watchdog: spec.pauseUntil: must be at most 30 days after the start of the pause, which is pauseFrom or else now [search/switch/watchdog:InvalidSpec]`},
		{name: "a pause was planned before", old: paused, new: paused, want: `Passed. No changes. 2 teams unchanged.`},
		{name: "a source with an existing URL is removed", old: existingURL, new: existingURL.without("name: prometheus"), want: `
			Blocked. 0 to add, 0 to change, 0 to delete, 1 object added or removed; 1 loss. 1 team unchanged.
			team payments
			  -   TerdutAlertSource payments/prometheus   {deletionPolicy: Delete, existingURLSecretRef: {key: url, name: url}, route: {}, teamRef: {name: payments}}
			loss: TerdutAlertSource payments/prometheus loses its route, so Alertmanager sends it no alerts [payments/webhook/prometheus:route]`},
		{name: "a source goes with its namespace", old: base.edited(t, "spec: {teamRef: {name: search}}", "spec: {teamRef: {name: search}, route: {}}").without("Schedule|watchdog"), new: base.without("search"), want: `
			Blocked. 0 to add, 0 to change, 1 to delete, 1 to orphan; 1 loss. 1 team unchanged.
			team search
			  -   webhook search/alertmanager   its URL stops working
			  <   team search                   stays in Terdut, unmanaged
			loss: webhook search/alertmanager is deleted or, if Namespace search is pruned first, stays in Terdut without its Secret and route, and gets no alerts [search/webhook/alertmanager]`},
		{name: "a source is orphaned with its route", old: base.edited(t, "route: {}", "route: {}, deletionPolicy: Orphan"), new: base.without("name: prometheus"), want: `
			Passed. 0 to add, 0 to change, 0 to delete, 1 to orphan. 1 team unchanged.
			team payments
			  <   webhook payments/prometheus   stays in Terdut, unmanaged`},
		{name: "a server gets another endpoint", old: server, new: server.edited(t, "http://old", "http://new"), want: `
			Passed. 0 to add, 0 to change, 0 to delete, 1 field edited.
			server
			  ~   TerdutServer default   endpoint: "http://old" -> "http://new"`},
		{name: "the hand-over moves", new: base.edited(t, "2027-02-01", "2027-01-31"), want: `
			Passed. 0 to add, 1 to change, 0 to delete, 1 field edited; 1 warning. 1 team unchanged.
			team search
			  ~   on call 2027-02-07             linus -> noa
			  ~   on call 2027-02-14             noa -> linus
			  ~   on call 2027-02-21             linus -> noa
			  ~   TerdutSchedule search/search   startDate: 2027-02-01 -> 2027-01-31
			warning: line 36: TerdutSchedule search/search: the hand-over moves from Monday to Sunday`},
		{name: "a shorter horizon", new: base.edited(t, "horizonDays: 21", "horizonDays: 14"), want: `
			Passed. 0 to add, 1 to change, 0 to delete, 1 field edited. 1 team unchanged.
			team search
			  ~   on call 2027-02-15 to 02-21    linus -> open until it is within the horizon
			  ~   TerdutSchedule search/search   horizonDays: 21 -> 14`},
		{name: "someone never gets a turn", new: base.edited(t, "horizonDays: 21", "horizonDays: 21\n  layers: [{from: 2027-03-01, days: [Mon], shiftDays: 1, users: [noa, oz, oz, oz, oz, oz, oz]}]"), want: `
			Passed. 0 to add, 1 to change, 0 to delete, 1 field edited; 1 warning. 1 team unchanged.
			team search
			  ~   TerdutSchedule search/search   layers: none -> [{days: [Mon], from: 2027-03-01, shiftDays: 1, users: [noa, oz, oz, oz, oz, oz, oz]}]
			  ~   on call from 2027-03-01, beyond the horizon: linus -> noa
			warning: line 41: TerdutSchedule search/search: spec.layers[0] never gives a turn to oz: theirs always fall on days of the week that it does not decide. Use a layer with days and countOwnDays`},
		{name: "the schedule is removed", new: base.without("TerdutSchedule"), want: `
			Blocked. 0 to add, 1 to change, 0 to delete; 1 loss; 1 error. 1 team unchanged.
			team search
			  -   on call 2027-02-02 to 02-07   linus -> nobody
			  -   on call 2027-02-08 to 02-14   noa -> nobody
			  -   on call 2027-02-15 to 02-21   linus -> nobody
			  !   pages nobody from 2027-02-02
			loss: team search loses days on call, the first on 2027-02-02 [search/days]
			error: line 25: TerdutTeam search/search: team search could be paged, and pages nobody from 2027-02-02: nobody with a topic is on call or in its ladder [search/team:PagesNobody]`},
		{name: "the schedule is orphaned", old: base.edited(t, "horizonDays: 21", "horizonDays: 21\n  deletionPolicy: Orphan"), new: base.without("TerdutSchedule"), want: `
			Passed. 0 to add, 0 to change, 0 to delete; 1 warning. 1 team unchanged.
			team search
			  !   no schedule fills the days after 2027-02-21
			warning: line 36: TerdutSchedule search/search: its days stay in Terdut, and run out after 2027-02-21`},
		{name: "the last source is removed", new: base.without("name: prometheus"), want: `
			Blocked. 0 to add, 0 to change, 2 to delete; 2 losses; 1 error. 1 team unchanged.
			team payments
			  -   webhook payments/prometheus            its URL stops working
			  -   switch payments/prometheus-heartbeat   nothing watches its heartbeat
			  !   pages nobody from 2027-02-01
			loss: switch payments/prometheus-heartbeat is deleted [payments/switch/prometheus-heartbeat]
			loss: webhook payments/prometheus is deleted [payments/webhook/prometheus]
			error: line 52: TerdutTeam payments/payments: team payments could be paged, and pages nobody from 2027-02-01: it has no webhook [payments/team:PagesNobody]`},
		{name: "a source is renamed", new: base.edited(t, "name: prometheus", "name: metrics"), want: `
			Blocked. 2 to add, 0 to change, 2 to delete; 2 losses; 1 warning. 1 team unchanged.
			team payments
			  -   webhook payments/prometheus                                          its URL stops working
			  -/+ switch payments/prometheus-heartbeat -> payments/metrics-heartbeat   replaced, and unarmed until its first heartbeat
			  +   webhook payments/metrics
			loss: switch payments/prometheus-heartbeat is deleted and made again [payments/switch/prometheus-heartbeat]
			loss: webhook payments/prometheus is deleted [payments/webhook/prometheus]
			warning: line 67: TerdutAlertSource payments/metrics: switch payments/prometheus-heartbeat is replaced, and unarmed until its first heartbeat`},
		{name: "a source takes an existing URL", new: base.edited(t, "route: {}", "route: {}, existingURLSecretRef: {name: url, key: url}"), want: `
			Blocked. 0 to add, 0 to change, 1 to delete, 1 field edited; 1 loss. 1 team unchanged.
			team payments
			  -   webhook payments/prometheus             its URL stops working
			  ~   TerdutAlertSource payments/prometheus   existingURLSecretRef: none -> {key: url, name: url}
			loss: webhook payments/prometheus is deleted [payments/webhook/prometheus]`},
		{name: "a source loses its route", new: base.edited(t, "route: {}, ", ""), want: `
			Blocked. 0 to add, 0 to change, 0 to delete, 1 field edited; 1 loss. 1 team unchanged.
			team payments
			  ~   TerdutAlertSource payments/prometheus   route: {} -> none
			loss: TerdutAlertSource payments/prometheus loses its route, so Alertmanager sends it no alerts [payments/webhook/prometheus:route]`},
		{name: "a source's route is edited", new: base.edited(t, "route: {}", "route: {groupWait: 1m}"), want: `
			Passed. 0 to add, 0 to change, 0 to delete, 1 field edited. 1 team unchanged.
			team payments
			  ~   TerdutAlertSource payments/prometheus   route.groupWait: none -> 1m`},
		{name: "a switch moves to another team", new: base.edited(t, "{name: search}, matcher", "{name: payments, namespace: payments}, matcher", "role: Owner}]", "role: Owner}], allowedNamespaces: [search]"), want: `
			Blocked. 1 to add, 0 to change, 1 to delete, 1 field edited; 1 loss; 1 warning.
			team payments
			  +   switch search/watchdog         matcher alertname=Watchdog; timeout 15m; severity critical
			  ~   TerdutTeam payments/payments   allowedNamespaces: none -> [search]
			team search
			  -   switch search/watchdog   replaced, and unarmed until its first heartbeat
			loss: switch search/watchdog is deleted and made again [search/switch/watchdog]
			warning: line 49: TerdutDeadmanSwitch search/watchdog: switch search/watchdog is replaced, and unarmed until its first heartbeat`},
		{name: "a suspended switch is removed", old: base.edited(t, watchdog, "timeout: 15m, suspend: true}"), new: base.without("watchdog"), want: `
			Passed. 0 to add, 0 to change, 0 to delete, 1 to orphan. 1 team unchanged.
			team search
			  <   switch search/watchdog   stays in Terdut, unmanaged`},
		{name: "a suspended switch is edited", old: base.edited(t, watchdog, "timeout: 15m, suspend: true}"), new: base.edited(t, watchdog, "timeout: 20m, suspend: true}"), want: `
			Passed. 0 to add, 0 to change, 0 to delete, 1 field edited; 1 warning. 1 team unchanged.
			team search
			  ~   TerdutDeadmanSwitch search/watchdog   timeout: 15m -> 20m
			warning: line 50: TerdutDeadmanSwitch search/watchdog: suspended; it would update switch "search/watchdog" (timeout: "900s" in Terdut, "1200s" wanted). Remove spec.suspend to let it`},
		{name: "a namespace is removed with its objects", new: base.without("search"), want: `
			Blocked. 0 to add, 1 to change, 2 to delete, 1 to orphan; 3 losses. 1 team unchanged.
			team search
			  -   webhook search/alertmanager   its URL stops working
			  -   switch search/watchdog        nothing watches its heartbeat
			  -   on call 2027-02-02 to 02-07   linus -> nobody
			  -   on call 2027-02-08 to 02-14   noa -> nobody
			  -   on call 2027-02-15 to 02-21   linus -> nobody
			  <   team search                   stays in Terdut, unmanaged
			loss: team search loses days on call, the first on 2027-02-02 [search/days]
			loss: switch search/watchdog is deleted or, if Namespace search is pruned first, stays in Terdut without its heartbeat, and will fire [search/switch/watchdog]
			loss: webhook search/alertmanager is deleted or, if Namespace search is pruned first, stays in Terdut without its Secret and route, and gets no alerts [search/webhook/alertmanager]`},
		{name: "a namespace is removed without them", new: base.without("kind: Namespace"), want: `
			Blocked. 0 to add, 0 to change, 0 to delete; 1 error. 2 teams unchanged.
			error: line 1: Namespace search leaves the files, and pruning it deletes what they still need: TerdutAlertSource search/alertmanager, TerdutDeadmanSwitch search/watchdog, TerdutSchedule search/search, TerdutTeam search/search [namespace/search:InUse]`},
		{name: "a team's objects are removed", new: base.without("namespace: payments"), want: `
			Blocked. 0 to add, 0 to change, 3 to delete, 1 to orphan; 3 losses. 1 team unchanged.
			team payments
			  -   webhook payments/prometheus            its URL stops working
			  -   switch payments/prometheus-heartbeat   nothing watches its heartbeat
			  -   ladder
			  <   team payments   stays in Terdut, unmanaged
			loss: ladder payments is deleted [payments/ladder]
			loss: switch payments/prometheus-heartbeat is deleted [payments/switch/prometheus-heartbeat]
			loss: webhook payments/prometheus is deleted [payments/webhook/prometheus]`},
		{name: "a team is renamed in Terdut", new: base.edited(t, "spec: {members", "spec: {name: Billing, members"), want: `
			Passed. 0 to add, 1 to change, 0 to delete. 1 team unchanged.
			team Billing
			  ~   team Billing   renamed from payments`},
		{name: "a team's object is renamed", new: base.edited(t, "Team\nmetadata: {name: payments", "Team\nmetadata: {name: pay", "spec: {members", "spec: {name: payments, members", "teamRef: {name: payments}", "teamRef: {name: pay}"), want: `Passed. No changes. 2 teams unchanged.`},
		{name: "a user who is on call is deleted", old: base.edited(t, "of-noa", "of-noa, deletionPolicy: Delete"), new: base.without("name: noa}.spec"), want: `
			Blocked. 0 to add, 0 to change, 0 to delete; 3 errors. 2 teams unchanged.
			error: line 15: TerdutUser noa: still used by TerdutSchedule search/search, TerdutTeam search/search; it goes once they are deleted, or no longer name it. To keep this in Terdut, set spec.deletionPolicy to Orphan, and apply the object again once it has gone [user/noa:InUse]
			error: line 26: TerdutTeam search/search: it still names "noa", whose TerdutUser this edit removes [search/team:NoUser-noa]
			error: line 33: TerdutSchedule search/search: it still names "noa", whose TerdutUser this edit removes [search/schedule:NoUser-noa]`},
		{name: "the only one paged loses their topic", new: base.edited(t, "secret-of-ada", `""`), want: `
			Blocked. 0 to add, 1 to change, 0 to delete; 1 error. 1 team unchanged.
			server
			  ~   user ada   loses its topic
			team payments
			  !   pages nobody from 2027-02-01
			error: line 52: TerdutTeam payments/payments: team payments could be paged, and pages nobody from 2027-02-01: nobody with a topic is on call or in its ladder [payments/team:PagesNobody]`},
		{name: "a username is edited", new: base.edited(t, "of-oz", "of-oz, username: ozzy"), want: `
			Blocked. 0 to add, 0 to change, 0 to delete; 1 error. 2 teams unchanged.
			error: line 23: TerdutUser oz: spec.username: username is immutable, and can be neither added nor removed; create a new object instead [user/oz:Immutable]`},
		{name: "a value that the schema refuses", new: base.edited(t, "15m", "15"), want: `
			Blocked. 0 to add, 0 to change, 0 to delete; 1 error. 2 teams unchanged.
			error: line 50: TerdutDeadmanSwitch search/watchdog: spec.timeout: must be text; a number, yes or no needs quotes, and a duration its unit [search/switch/watchdog:Refused]`},
		{name: "a value that a rule of the schema refuses", new: base.edited(t, "15m", "1y"), want: `
			Blocked. 0 to add, 0 to change, 0 to delete; 1 error. 2 teams unchanged.
			error: line 50: TerdutDeadmanSwitch search/watchdog: spec.timeout: must be a duration with a unit, in whole seconds and above zero, such as 90s, 15m, 1h30m, 1.5h, 1d or 1w [search/switch/watchdog:Refused]`},
		{name: "a key with nothing after it", new: base.edited(t, watchdog, "timeout: 15m, name: }"), want: `
			Passed. No changes; 1 warning. 2 teams unchanged.
			warning: line 50: TerdutDeadmanSwitch search/watchdog: spec.name has nothing after it, which counts as left out, and which server-side apply may refuse; remove the key, or give it a value, such as [] for an empty list`},
		{name: "a value that the operator refuses", new: base.edited(t, "15m", "999w"), want: `
			Blocked. 0 to add, 0 to change, 0 to delete, 1 field edited; 1 error. 1 team unchanged.
			team search
			  ~   TerdutDeadmanSwitch search/watchdog   timeout: 15m -> 999w
			error: line 50: TerdutDeadmanSwitch search/watchdog: spec.timeout: "999w" is not between 1s and 3650d [search/switch/watchdog:InvalidSpec]`},
		{name: "two objects for one ladder", new: base.with("TerdutEscalationRule", "metadata: {name: a-copy, namespace: payments}\nspec: {teamRef: {name: payments}, levels: [{timeout: 5m, targets: [{type: OnCall}]}]}"), want: `
			Blocked. 0 to add, 0 to change, 0 to delete; 1 error. 2 teams unchanged.
			error: line 69: TerdutEscalationRule payments/a-copy: TerdutEscalationRule payments/payments already manages this in Terdut; delete one of the two [payments/ladder/a-copy:Conflict]`},
		{name: "a binding is removed", old: base.withBinding("search").withBinding("payments"), new: base.withBinding("search"), want: `
			Blocked. 0 to add, 0 to change, 0 to delete, 1 object added or removed; 3 errors. 2 teams unchanged.
			server
			  -   TerdutServerBinding payments/default   {serverRef: {name: default}}
			error: line 52: TerdutTeam payments/payments: namespace payments has no TerdutServerBinding that allows team "payments" on server "default"; ask an administrator for one [payments/team:NotBound]
			error: line 57: TerdutEscalationRule payments/payments: namespace payments has no TerdutServerBinding that allows team "payments" on server "default"; ask an administrator for one [payments/ladder:NotBound]
			error: line 64: TerdutAlertSource payments/prometheus: namespace payments has no TerdutServerBinding that allows team "payments" on server "default"; ask an administrator for one [payments/webhook/prometheus:NotBound]`},
		{name: "a problem that was there before", old: pausedTooLong, new: pausedTooLong, want: `
			Passed. No changes; 1 warning. 2 teams unchanged.
			warning: line 50: as before, TerdutDeadmanSwitch search/watchdog: spec.pauseUntil: must be at most 30 days after the start of the pause, which is pauseFrom or else now`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.old == "" {
				c.old = base
			}
			report := planOf(t, c.new, c.old)
			says(t, report, c.want)
			encoded, err := json.Marshal(report)
			must(t, err)
			if all := string(encoded) + report.Text(); strings.Contains(all, "secret-of") || strings.Contains(all, "/api/integrations") {
				t.Errorf("it shows a topic or a webhook's URL: %s", all)
			}
		})
	}
}
