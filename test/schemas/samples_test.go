package schemas

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// The samples are values in YAML. The first of each list is valid.
var (
	durations = slices.Concat([]string{
		`5m`, `1y`, `"0"`, `0s`, `0d0h`, `"900"`, `179s`, `180s`, `2m60s`, `2.99m`, `1.5h`, `1.5s`, `.5h`, `1.h`, `500ms`,
		`2000ms`, `1000000µs`, `1000000μs`, `1w2d`, `2d1w`, `1d30s`, `0d1m`, `1.5d`, `30m1h`, `-5m`, `+5m`, `5M`, `5 m`,
		`"5m\n"`, `999w`, `1000w`, `99999h`, `100000h`, `0.0000000001s`, `999999999s`, `999999999999ms`, `٥m`,
	}, randomDurations(25))
	timestamps = []string{
		`"2027-01-10T06:00:00Z"`, `2027-01-10T06:00:00Z`, `2027-01-10`, `tomorrow`, `"2027-01-10T06:00:00"`,
		`"2027-01-10T06:00:00.5+01:00"`, `"2027-01-10T06:00:00,5Z"`, `"2027-01-10T6:00:00Z"`, `"2027-01-10t06:00:00z"`,
		`"2027-02-30T06:00:00Z"`, `"2027-01-10T24:00:00Z"`, `"2027-01-10T06:00:60Z"`, `"2027-01-10T06:00:00+24:00"`,
		`"2027-01-10T06:00:00+25:00"`, `"1970-01-01T00:00:00Z"`, `"1970-01-01T00:00:00.1Z"`, `"0000-01-01T00:00:00Z"`,
		`"9999-12-31T23:59:59Z"`, `"9999-12-31T23:59:59-01:00"`, `2027-01-10 06:00:00`,
	}
	dates = []string{
		`2027-01-04`, `2027-01-03`, `2027-01-05`, `"2027-01-04T00:00:00Z"`, `"2027-01-04T09:00:00Z"`, `2028-02-29`,
		`"2100-02-29"`, `"2027-04-31"`, `2027-1-4`, `04/01/2027`, `soon`,
	}
	names  = []string{`ada`, `Ada Lovelace`, `pay_webhook`, `pay.eu`, `pay..eu`, `pay-`, `prod/eu`, `"pay, shop"`, `支払い`}
	topics = []string{
		`pages`, `" Ada_1\n"`, `"\u00a0pages"`, `night desk`, `"https://ntfy.sh/pages"`,
		strings.Repeat("n", 64), strings.Repeat("n", 65),
	}
	urls = []string{
		`"https://terdut.example.com"`, `terdut.example.com`, `"ftp://terdut.example.com"`, `"http://[::1]:8080/x/"`,
		`"https://ada:secret@terdut.example.com"`, `"https://terdut.example.com?a=1"`, `"https://terdut.example.com\n"`,
		`"https://terdut example.com"`, `"https://terdut\vexample.com"`, `"https://terdut.${DOMAIN}"`,
	}
)

// samples has the values to try in each field of a name, or in each item of such a field. Any other text gets names.
var samples = map[string][]string{
	"timeout": durations, "groupWait": durations, "groupInterval": durations, "repeatInterval": durations,
	"pauseFrom": timestamps, "pauseUntil": timestamps,
	"startDate": dates, "from": dates, "to": dates,
	"ntfyTopic": topics, "fallbackTopic": topics,
	"endpoint": urls, "webhookEndpoint": urls,
	"days":    {`Sat`, `saturday`, `THURS`, `sa`, `Sats`, `frİ`, `"Sat "`, `weekend`},
	"email":   {`ada@example.com`, `x@`, `"@x"`, `ada`, `"a\n@b"`},
	"caPEM":   {`"# ours\n-----BEGIN CERTIFICATE-----\n"`, `LS0tLS1CRUdJTg==`},
	"groupBy": {`job`, `"..."`, `abc`, `....`, `_a1`, `1a`, `app.kubernetes.io/name`},
}

// These are tried in every field of a type, beside the values at the field's limits.
var samplesByType = map[string][]string{
	"string":  {`""`, `" "`, `"\v"`, `"\u00a0"`, `7`, `no`, `[a]`, `null`},
	"integer": {`0`, `1`, `-1`, `1.0`, `1.5`, `1e2`, `0x10`, `9223372036854775807`, `9223372036854775808`, `"1"`, `null`},
	"boolean": {`true`, `no`, `"true"`, `1`, `null`},
	"array":   {`[]`, `{}`, `a`, `null`},
	"object":  {`{}`, `[]`, `a`, `null`},
}

// combinations are fields that go into the smallest spec of a kind, for the rules that are about several fields.
var combinations = map[string][]string{
	"TerdutTeam": {
		`teamID: 7, name: payments`, `teamID: 7, name: ""`, `teamID: 7, members: []`, `teamID: 7, members: null`,
		`members: [{username: ada}, {username: ada, role: Owner}]`, `members: [{username: ada}, {username: "ada "}]`,
	},
	"TerdutUser": {
		`ntfyTopic: a, ntfyTopicSecretRef: {name: a, key: a}`, `ntfyTopic: "", ntfyTopicSecretRef: {name: a, key: a}`,
		`ntfyTopic: null, ntfyTopicSecretRef: {name: a, key: a}`,
	},
	"TerdutSchedule": {
		`teamRef: null, serverRef: {}`, `teamRef: null, serverRef: {name: eu}`,
		`away: [{username: ada, from: "2027-01-04T00:00:00Z", to: 2027-01-04}]`,
	},
	"TerdutEscalationRule": {`levels: [{timeout: 5m, targets: [{type: User, username: ada}]}]`},
	"TerdutDeadmanSwitch":  pauses("%s"),
	"TerdutAlertSource": append(pauses("heartbeat: {%s}"),
		`secretName: a, existingURLSecretRef: {name: a, key: a}`, `route: {groupBy: [job, "..."]}`,
		`childLabels: {terdut.ryuvia.com/managed: "false"}`, `childLabels: {x.terdut.ryuvia.com/a: b}`,
		`childLabels: {terdut.ryuvia.com/managed: null}`, `heartbeat: {timeout: 99999h99999h99999h99999h}`,
	),
}

func pauses(around string) (fields []string) {
	for _, until := range []string{
		"2027-05-31T23:59:59Z", "2027-06-01T01:00:00+01:00", "2027-06-01T00:00:00.1Z", "2027-07-01T00:00:00Z",
		"2027-07-01T00:00:01Z", "9999-01-01T00:00:00Z",
	} {
		pause := `pauseFrom: "2027-06-01T00:00:00Z", pauseUntil: "` + until + `"`
		fields = append(fields, strings.Replace(around, "%s", pause, 1))
	}
	return fields
}

func randomDurations(count int) (texts []string) {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := []string{"0", "1", "3", "90", "0.5", "1.25", "1000", "99999", "1000000"}
	units := []string{"w", "d", "h", "m", "s", "ms", "us", "ns"}
	for range count {
		var text strings.Builder
		for range 1 + random.IntN(3) {
			text.WriteString(numbers[random.IntN(len(numbers))] + units[random.IntN(len(units))])
		}
		texts = append(texts, text.String())
	}
	return texts
}
