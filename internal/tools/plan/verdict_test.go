package plan

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// verdictCase is an edit, the ids that must block it, and phrases that its plan must have.
type verdictCase struct {
	name     string
	old, new repository
	blocking []string
	says     []string
}

// blockingIDs reads the ids from the JSON, as a user's script would.
func blockingIDs(t *testing.T, report *Report) (ids []string) {
	t.Helper()
	encoded, err := json.Marshal(report)
	must(t, err)
	var decoded struct{ Blocking []struct{ ID string } }
	must(t, json.Unmarshal(encoded, &decoded))
	for _, finding := range decoded.Blocking {
		ids = append(ids, finding.ID)
	}
	slices.Sort(ids)
	return ids
}

func checkVerdicts(t *testing.T, cases []verdictCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			report := planOf(t, c.new, c.old)
			text := report.Text()
			if ids := blockingIDs(t, report); !slices.Equal(ids, c.blocking) || report.Blocked() != (c.blocking != nil) {
				t.Errorf("it is blocked by %q, want %q:\n%s", ids, c.blocking, text)
			}
			for _, phrase := range c.says {
				if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
					t.Errorf("it does not say %q:\n%s", phrase, text)
				}
			}
			if strings.Contains(text, "secret-of") {
				t.Errorf("it shows a secret:\n%s", text)
			}
		})
	}
}

func (r repository) withSwitch(namespace, name, teamRef string) repository {
	return r.with("TerdutDeadmanSwitch", "metadata: {name: "+name+", namespace: "+namespace+"}\n"+
		"spec: {teamRef: "+teamRef+", matcher: job="+name+", timeout: 1h}")
}

func (r repository) withBinding(namespace string) repository {
	return r.with("TerdutServerBinding", "metadata: {name: default, namespace: "+namespace+"}")
}

func (r repository) withServer(fields string) repository {
	return r.with("TerdutServer", "metadata: {name: default}\nspec: {apiKeySecretRef: {name: key}, "+fields+"}")
}

func TestWhatTheOldVersionRefersToExistsElsewhere(t *testing.T) {
	base := sample(t)
	const platform = "{name: platform, namespace: platform}"
	teamElsewhere := base.withSwitch("search", "backup", platform)
	boundElsewhere := base.withBinding("payments")
	usersElsewhere := base.without("name: noa}.spec")
	otherServer := base.withServer("endpoint: 'http://a'").
		edited(t, "spec:\n  members:", "spec:\n  serverRef: {name: eu}\n  members:")
	misspelt := base.withSwitch("search", "backup", "{name: serach}")
	namesake := base.withSwitch("apps", "backup", "{name: search}")
	checkVerdicts(t, []verdictCase{
		{"a switch of a team elsewhere is removed", teamElsewhere, base,
			[]string{"platform/switch/backup"}, []string{"- switch search/backup", "TerdutTeam platform/platform"}},
		{"a switch of a team elsewhere is edited", teamElsewhere, teamElsewhere.edited(t, "1h", "2h"),
			nil, []string{"timeout 1h -> 2h", "Assumed to exist elsewhere:"}},
		{"a team elsewhere gets another switch", teamElsewhere, teamElsewhere.withSwitch("search", "cron", platform),
			nil, []string{"+ switch search/cron"}},
		{"a team elsewhere has the name of one in the files", namesake, base,
			[]string{"search/switch/backup"}, []string{"- switch apps/backup"}},
		{"a team elsewhere may be an old typo", misspelt, misspelt, nil, []string{`search/serach (did you mean "search"?)`}},
		{"a team moves into the files", teamElsewhere,
			teamElsewhere.with("TerdutTeam", "metadata: "+platform+"\nspec: {name: Platform, "+
				"allowedNamespaces: [search], members: [{username: oz}]}"),
			nil, []string{"1 to add, 0 to change, 0 to delete", "+ member oz"}},
		{"a new reference to a team leads nowhere", base, teamElsewhere,
			[]string{"platform/switch/backup:TeamNotFound"}, nil},
		{"a team that is still used is removed", base.edited(t, "role: Owner}]", "role: Owner}], deletionPolicy: Delete"),
			base.without("Team\nmetadata: .name: payments"), []string{"payments/team:InUse"}, nil},
		{"a switch moves to a team that may be elsewhere", base, base.edited(t, "{name: search}, matcher", platform+", matcher"),
			[]string{"platform/switch/watchdog:TeamNotFound", "search/switch/watchdog:edit"}, nil},
		{"a switch in a namespace that is bound elsewhere is removed", boundElsewhere, boundElsewhere.without("watchdog"),
			[]string{"search/switch/watchdog"}, []string{"TerdutServerBinding in namespace search"}},
		{"a new namespace has no binding", boundElsewhere,
			boundElsewhere.with("TerdutTeam", "metadata: {name: web, namespace: web}"), []string{"web/team:NotBound"}, nil},
		{"a switch on a server elsewhere is removed", otherServer, otherServer.without("watchdog"),
			[]string{"search/switch/watchdog"}, []string{"TerdutServer eu"}},
		{"a user elsewhere stays", usersElsewhere, usersElsewhere.edited(t, "15m", "20m"), nil, []string{"user noa"}},
		{"two new users lead nowhere", base,
			base.edited(t, "- {username: noa}", "- {username: noa}\n    - {username: bo}\n    - {username: cy}"),
			[]string{"search/team:NoUser-bo", "search/team:NoUser-cy"}, nil},
		{"a user who is still on call is removed", base, usersElsewhere,
			[]string{"search/schedule:NoUser-noa", "search/team:NoUser-noa"}, []string{"this edit removes"}},
		{"files without any user get a new name", base.without("TerdutUser"),
			base.without("TerdutUser").edited(t, "- {username: noa}", "- {username: noa}\n    - {username: bo}"),
			nil, []string{`"bo" is no TerdutUser`}},
	})
}

func TestWhatCannotBeAppliedIsUnknownAndNotAbsent(t *testing.T) {
	base := sample(t)
	refused, invalid := base.edited(t, "15m", "15"), base.edited(t, "15m}", `15m, pauseUntil: "2028-02-02T09:00:00Z"}`)
	variable := base.edited(t, "timeout: 15m", "timeout: '${TIMEOUT:=15m}'")
	templated := base.withServer("endpoint: 'https://terdut.${DOMAIN}', clusterName: prod")
	sharded := base.withServer("endpoint: 'http://a', controllerName: example.com/a")
	brokenServer := base.withServer("endpoint: 'http://a', clusterNmae: prod")
	brokenTeam := base.edited(t, "  members:\n", "  memebrs:\n")
	brokenUser := base.edited(t, "of-oz", "of-oz, suspnd: true")
	brokenSource := base.edited(t, "route: {}", "route: {groupWiat: 1m}")
	dump := base.edited(t, "timeout: 15m}", "timeout: 15 minutes}\n"+
		"status: {remote: {server: default, controllerName: x, team: {id: 7, name: search}, id: 3, name: search/watchdog}}")
	watchdog := []string{"search/switch/watchdog"}
	payments := []string{"payments/ladder", "payments/switch/prometheus-heartbeat", "payments/webhook/prometheus"}
	checkVerdicts(t, []verdictCase{
		{"one that the API server refuses is removed", refused, base.without("watchdog"), watchdog, []string{"possible loss"}},
		{"one that the operator refuses is removed", invalid, base.without("watchdog"), watchdog, []string{"possible loss"}},
		{"one in kubectl's output is removed", dump, base.without("watchdog"), watchdog, nil},
		{"one with a variable is removed", variable, base.without("watchdog"), watchdog, []string{"--render"}},
		{"one with a variable is edited", variable, variable.edited(t, "=Watchdog", "=Other"),
			[]string{"search/switch/watchdog:edit"}, []string{"--render"}},
		{"one with a variable stays", variable, variable.edited(t, "horizonDays: 21", "horizonDays: 28"), nil, nil},
		{"one is mended", refused, base, nil, []string{"warning:", "old version"}},
		{"one is mended and moved", refused,
			base.edited(t, "{name: search}, matcher", "{name: payments, namespace: payments}, matcher",
				"role: Owner}]", "role: Owner}], allowedNamespaces: [search]"),
			[]string{"search/switch/watchdog:edit"}, nil},
		{"a source is mended and loses its heartbeat", brokenSource, base.edited(t, ", heartbeat: {}", ""),
			[]string{"payments/webhook/prometheus:edit"}, nil},
		{"the endpoint has a variable, and a team is removed", templated, templated.without("namespace: payments"),
			payments, []string{"- switch prod/payments/prometheus-heartbeat"}},
		{"the endpoint has a variable, and nothing changes", templated, templated, nil, []string{"Passed. No changes. 2 teams"}},
		{"a server with such an endpoint is added", base, templated, nil, nil},
		{"the server is another instance's", sharded, sharded.without("watchdog"), watchdog, []string{"- switch"}},
		{"the server is broken, and a switch is removed", brokenServer, brokenServer.without("watchdog"),
			watchdog, []string{"- switch"}},
		{"a user is broken, and joins a rotation", brokenUser, brokenUser.edited(t, "linus, noa", "linus, oz"), nil, nil},
		{"the team is broken, and its switch is removed", brokenTeam, brokenTeam.without("watchdog"),
			watchdog, []string{"- switch"}},
		{"the team is broken, and its switch is edited", brokenTeam, brokenTeam.edited(t, "15m", "20m"),
			nil, []string{"timeout 15m -> 20m"}},
	})
}

func TestEachCopyOfAnObjectIsComparedWithItsOwnNewVersion(t *testing.T) {
	base := sample(t)
	withCopy := func(fields string) repository {
		return base.with("TerdutAlertSource", "metadata: {name: prometheus, namespace: payments}\n"+
			"spec: {teamRef: {name: payments}, "+fields+"}")
	}
	twice := withCopy("route: {}, heartbeat: {}")
	edit := []string{"payments/webhook/prometheus:edit"}
	checkVerdicts(t, []verdictCase{
		{"both are left alone", twice, twice, nil, []string{"No changes; 1 warning", "as before"}},
		{"the second is removed", twice, base, nil, nil},
		{"the second loses its heartbeat", twice, withCopy("route: {}"), edit, nil},
		{"the second has the only heartbeat, and is removed", twice.edited(t, "heartbeat: {}}\n---", "}\n---"),
			base.edited(t, ", heartbeat: {}", ""), edit, nil},
	})
}

func TestWhatOurObjectsNeedIsRemoved(t *testing.T) {
	base := sample(t).edited(t, "ntfyTopic: secret-of-oz", "ntfyTopicSecretRef: {name: topics, key: oz}")
	secret := base + "---\n{apiVersion: v1, kind: Secret, metadata: {name: topics, namespace: terdut}, data: {oz: eA==}}\n"
	defining := func(kind string) repository {
		return base + repository("---\n{kind: CustomResourceDefinition, "+
			"spec: {group: terdut.ryuvia.com, names: {kind: "+kind+"}}}\n")
	}
	checkVerdicts(t, []verdictCase{
		{"a Secret", secret, base, []string{"user/oz:SecretNotFound"}, []string{"Secret topics, which this edit removes"}},
		{"a Secret, with its reference", secret, sample(t), nil, nil},
		{"a CRD", defining("TerdutSchedule"), base, []string{"crd/TerdutSchedule"}, nil},
		{"a CRD that stays", defining("TerdutSchedule"), defining("TerdutSchedule"), nil, nil},
	})
}

func TestAMarkThatTakesAnObjectOutOfWhatIsApplied(t *testing.T) {
	base := sample(t)
	marked := func(mark string) repository {
		return base.edited(t, "name: watchdog,", "name: watchdog, annotations: {"+mark+"},")
	}
	edit := []string{"search/switch/watchdog:edit"}
	checkVerdicts(t, []verdictCase{
		{"a hook of Helm", base, marked("helm.sh/hook: post-install"), edit, []string{"helm.sh/hook"}},
		{"a hook of Argo CD", base, marked("argocd.argoproj.io/hook: PostSync"), edit, nil},
		{"kustomize's mark", base, marked("config.kubernetes.io/local-config: 'true'"), edit, nil},
		{"a mark that was there", marked("helm.sh/hook: post-install"), marked("helm.sh/hook: post-install"), nil, nil},
		{"another annotation", base, marked("argocd.argoproj.io/sync-wave: '1'"), nil, nil},
	})
}

func TestAWholeObjectIsNoEditedField(t *testing.T) {
	base := sample(t)
	borrowing := base.with("TerdutAlertSource", "metadata: {name: second, namespace: payments}\n"+
		"spec: {teamRef: {name: payments}, route: {}, existingURLSecretRef: {name: url, key: url}}")
	checkVerdicts(t, []verdictCase{
		{"a binding is added", base, base.withBinding("payments"), nil, []string{"Passed. No changes."}},
		{"a source without a webhook is added", base, borrowing,
			nil, []string{"1 object added or removed", "+ TerdutAlertSource payments/second {deletionPolicy:"}},
	})
}

func TestMetadataThatYAMLDoesNotReadAsText(t *testing.T) {
	base := sample(t)
	checkVerdicts(t, []verdictCase{
		{"a label", base, base.edited(t, "name: watchdog,", "name: watchdog, labels: {tier: 1},"),
			[]string{"search/switch/watchdog:Refused"}, []string{"metadata.labels: has a number where text belongs"}},
		{"a name", base, base.withSwitch("search", "no", "{name: search}"),
			[]string{"search/switch:Refused"}, []string{"metadata.name: has a bool where text belongs; put it in quotes"}},
	})
}

func TestTheAssumedNamespaceIsStated(t *testing.T) {
	old := sample(t).without("kind: Namespace|payments").edited(t, ", namespace: search", "")
	report := planOf(t, old.edited(t, "name: watchdog", "name: w2"), old)
	for _, text := range []string{report.Text(), report.Markdown()} {
		head, _, _ := strings.Cut(text, "team search")
		_, advice, _ := strings.Cut(text, "set spec.name: default/watchdog")
		advice, _, _ = strings.Cut(advice, "\n")
		if !strings.Contains(head, "namespace default") || !strings.Contains(advice, "namespace is default") {
			t.Error(text)
		}
	}
}

func TestARemovedNamespace(t *testing.T) {
	base := sample(t)
	marked := func(mark string) repository {
		return base.edited(t, "Namespace\nmetadata: {name: search}", "Namespace\nmetadata: {name: search, "+mark+"}")
	}
	flux := marked("labels: {kustomize.toolkit.fluxcd.io/prune: disabled}")
	withoutIt := base.without("kind: Namespace")
	lost := []string{"search/days", "search/switch/watchdog", "search/webhook/alertmanager"}
	payments := base.edited(t, "Namespace\nmetadata: {name: search}", "Namespace\nmetadata: {name: payments}")
	orphaning := payments.edited(t, "route: {}", "route: {}, deletionPolicy: Orphan")
	source := []string{"payments/switch/prometheus-heartbeat", "payments/webhook/prometheus"}
	renamed := func(r repository) repository {
		return r.edited(t, "namespace: payments", "namespace: pay", "metadata: {name: payments}", "metadata: {name: pay}")
	}
	checkVerdicts(t, []verdictCase{
		{"with its team", base, base.without("search"), lost, nil},
		{"with its team, although it is marked", flux, base.without("search"), lost, nil},
		{"by a rename", payments, renamed(payments), source, []string{"will fire"}},
		{"by a rename, with a source that is orphaned", orphaning, renamed(orphaning), source, []string{"will fire"}},
		{"alone", base, withoutIt, []string{"namespace/search:InUse"}, []string{"TerdutTeam search/search"}},
		{"alone, with Flux's label", flux, withoutIt, nil, []string{"No changes"}},
		{"alone, with Flux's annotation", marked("annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}"), withoutIt, nil, nil},
		{"alone, with Argo CD's mark",
			marked("annotations: {argocd.argoproj.io/sync-options: 'Delete=false, Prune=false'}"), withoutIt, nil, nil},
		{"alone, with Helm's mark", marked("annotations: {helm.sh/resource-policy: keep}"), withoutIt, nil, nil},
		{"that has nothing of ours", base + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n", base, nil, nil},
		{"a mark on a switch does not save it",
			base.edited(t, "name: watchdog,", "name: watchdog, annotations: {helm.sh/resource-policy: keep},"),
			base.without("watchdog"), []string{"search/switch/watchdog"}, nil},
	})
}

func TestNoEditIsHidden(t *testing.T) {
	base := sample(t)
	routed := base.edited(t, "route: {}, heartbeat: {}",
		"route: {matchers: [{name: severity, value: critical}]}, heartbeat: {expr: vector(1)}, childLabels: {release: kps}")
	existingURL := routed.edited(t, "route: {", "existingURLSecretRef: {name: url, key: url}, route: {", "heartbeat: {expr: vector(1)}, ", "")
	variable := routed.edited(t, "route: {", "deletionPolicy: '${POLICY}', route: {")
	paused := base.edited(t, "15m}", `15m, pauseFrom: "2027-02-03T00:00:00Z", pauseUntil: "2027-02-04T00:00:00Z"}`)
	suspended := base.edited(t, "of-oz", "of-oz, suspend: true")
	secret := base.edited(t, "ntfyTopic: secret-of-oz", "ntfyTopicSecretRef: {name: topics, key: oz}") +
		"---\n{apiVersion: v1, kind: Secret, metadata: {name: topics, namespace: terdut}, stringData: {oz: 'ENC[secret-of-oz]'}}\n"
	server := base.withServer("endpoint: 'http://old'")
	checkVerdicts(t, []verdictCase{
		{"a route's matcher", routed, routed.edited(t, "critical", "critcal"),
			nil, []string{"route.matchers[0].value: critical -> critcal", "1 field edited"}},
		{"childLabels", routed, routed.edited(t, ", childLabels: {release: kps}", ""), nil, []string{"childLabels: {release: kps} -> none"}},
		{"heartbeat.expr", routed, routed.edited(t, "vector(1)", "up"), nil, []string{`heartbeat.expr: "vector(1)" -> up`}},
		{"the matcher of a source that is renamed too", existingURL,
			existingURL.edited(t, "critical", "critcal", "name: prometheus", "name: metrics"), nil, []string{"critical -> critcal"}},
		{"a route is removed", base, base.edited(t, "route: {}, ", ""), []string{"payments/webhook/prometheus:route"}, nil},
		{"the matcher of a source that has a variable", variable, variable.edited(t, "critical", "critcal"),
			[]string{"payments/webhook/prometheus:edit"}, []string{"route.matchers[0].value: critical -> critcal"}},
		{"a rotation that is mended too", base.edited(t, "horizonDays", "horizonDay"),
			base.edited(t, "2027-02-01", "2028-02-01"), nil, []string{"startDate: 2027-02-01 -> 2028-02-01"}},
		{"a topic whose key was misspelt", base.edited(t, "ntfyTopic: secret-of-oz", "ntfyTopc: secret-of-oz"), base,
			nil, []string{"ntfyTopic: none -> (hidden)"}},
		{"a pause is called off", paused, base, nil, []string{`pauseUntil: "2027-02-04T00:00:00Z" -> none`}},
		{"a deletion policy", base, base.edited(t, "role: Owner}]", "role: Owner}], deletionPolicy: Delete"),
			nil, []string{"deletionPolicy: Orphan -> Delete"}},
		{"a holiday in two years", base,
			base.edited(t, "horizonDays: 21", "horizonDays: 21\n  away: [{username: noa, from: 2029-03-09, to: 2029-03-10}]"),
			nil, []string{"away: none -> [{from: 2029-03-09, to: 2029-03-10, username: noa}]"}},
		{"the topic of a suspended user", suspended, suspended.edited(t, "of-oz", "of-ozzy"), nil, []string{"ntfyTopic: (hidden) -> (hidden)"}},
		{"an endpoint", server, server.edited(t, "http://old", "http://new"), nil, []string{`endpoint: "http://old" -> "http://new"`}},
		{"a member leaves, and is still in the rotation", base, base.edited(t, "    - {username: noa}\n", ""),
			nil, []string{"TerdutSchedule search/search: noa is no longer a member of team search"}},
		{"a member leaves, and is still in the ladder", base, base.edited(t, "{username: ada, role: Owner}", "{username: oz, role: Owner}"),
			nil, []string{"ada is no longer a member of team payments"}},
		{"someone is appended to a rotation", base.edited(t, "2027-02-01", "2027-01-18"),
			base.edited(t, "2027-02-01", "2027-01-18", "linus, noa", "linus, noa, oz"),
			nil, []string{"add a layer", "{from: 2027-02-08, users: [noa, oz, linus]}"}},
		{"a team's object is renamed", base, base.edited(t, "{name: payments", "{name: pay"),
			[]string{"payments/ladder", "payments/switch/prometheus-heartbeat", "payments/webhook/prometheus"},
			[]string{"set spec.name: payments"}},
		{"a Secret in the files has the key", base, secret, nil, nil},
		{"a Secret in the files lacks the key", secret, secret.edited(t, "key: oz", "key: zo"),
			[]string{"user/oz:SecretNotFound"}, []string{`has no key "zo"`}},
		{"a typo names its object", base, base.edited(t, "linus, noa", "linus, zo"),
			[]string{"search/schedule:NoUser-zo"}, []string{`TerdutSchedule search/search: there is no user "zo"`}},
	})
}

// The operator delays some deletions, and notices some faults only at a drift check. A plan must not stop short of them.
func TestWhatHappensLaterIsInThePlan(t *testing.T) {
	base := sample(t)
	shared := base.edited(t, "spec:\n  members:", "spec:\n  allowedNamespaces: [apps]\n  members:")
	sharedOnly := shared.without("kind: Namespace|Schedule|alertmanager|watchdog")
	used := sharedOnly.withSwitch("apps", "backup", "{name: search, namespace: search}")
	const searchTeam = "Team\nmetadata: .name: search"
	named := base.edited(t, "route: {}", "secretName: hook, route: {}")
	renamed := named.edited(t, "name: prometheus", "name: metrics")
	lent := named.with("TerdutAlertSource", "metadata: {name: second, namespace: payments}\n"+
		"spec: {teamRef: {name: payments}, route: {}, existingURLSecretRef: {name: hook, key: url}}")
	slow := base.edited(t, "role: Owner}]", "role: Owner}], allowedNamespaces: [search]", "15m", "12h",
		"spec: {teamRef: {name: search}}", "spec: {teamRef: {name: search}, heartbeat: {timeout: 2h}}").without("Schedule")
	checkVerdicts(t, []verdictCase{
		{"an Orphan team is removed, and a switch still uses it", used, used.without(searchTeam),
			[]string{"search/switch/backup:TeamNotFound"},
			[]string{"< team search", "it still refers to TerdutTeam search/search, which this edit removes"}},
		{"an Orphan team is removed, and other repositories may use it", sharedOnly, sharedOnly.without(searchTeam),
			nil, []string{"objects that are not in these files may refer to it"}},
		{"a source is renamed, and keeps its Secret", named, renamed,
			[]string{"payments/switch/prometheus-heartbeat", "payments/webhook/prometheus"}, nil},
		{"a source passes its Secret to one that is suspended", named, renamed.edited(t, "hook,", "hook, suspend: true,"),
			[]string{"payments/switch/prometheus-heartbeat", "payments/webhook/prometheus"},
			[]string{"- webhook payments/prometheus once the new source is Ready"}},
		{"a source whose Secret is borrowed is removed", lent, lent.without("name: prometheus"),
			[]string{"payments/webhook/prometheus:InUse"}, nil},
		{"a Secret that is borrowed gets another name", lent, lent.edited(t, "secretName: hook", "secretName: url"),
			[]string{"payments/webhook/prometheus:InUse"}, nil},
		{"a source and a switch with long timeouts move", slow,
			slow.edited(t, "{name: search}, ", "{name: payments, namespace: payments}, "),
			[]string{"search/switch/alertmanager-heartbeat", "search/switch/watchdog", "search/webhook/alertmanager"}, nil},
	})
}

func TestEachItemOfAListIsJudgedRightly(t *testing.T) {
	base := sample(t)
	schedule := func(lines string) repository { return base.edited(t, "horizonDays: 21", "horizonDays: 21\n  "+lines) }
	layered := schedule("layers: [{from: 2027-01-25, users: [linus, noa]}, {from: 2027-01-04, users: [noa, oz]}]")
	twoLeads := base.with("TerdutEscalationRule", "metadata: {name: search, namespace: search}\nspec: {teamRef: {name: search}, "+
		"levels: [{timeout: 5m, targets: [{type: User, username: oz}, {type: User, username: ada}]}]}")
	checkVerdicts(t, []verdictCase{
		{"the running layer is not the last in the list", layered,
			layered.edited(t, "01-25, users: [linus, noa]", "01-25, users: [linus, noa, oz]"),
			nil, []string{"editing spec.layers[0].users can move every shift"}},
		{"a variable in one item excuses no fault in another", base,
			schedule("overrides: [{username: noa, from: tomorrow, to: 2027-03-02}, {username: noa, from: 2027-03-05, to: '${END}'}]"),
			[]string{"search/schedule:Refused"}, nil},
		{"all of a level's targets are away together", twoLeads,
			twoLeads.edited(t, "horizonDays: 21", "horizonDays: 21\n  away: [{username: oz, from: 2027-02-10, to: 2027-02-12}, "+
				"{username: ada, from: 2027-02-11, to: 2027-02-14}]"),
			nil, []string{"levels[0] pages its other targets, or NextOnCall while they are away too"}},
	})
}
