package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// Kind describes one of the kinds in this package.
// +kubebuilder:object:generate=false
type Kind struct {
	// Name is such as TerdutTeam, and Plural such as terdutteams.
	Name, Plural string
	Namespaced   bool

	object, list runtime.Object
}

// Kinds lists every kind, each after the kinds that it depends on.
var Kinds = []Kind{
	{"TerdutServer", "terdutservers", false, &TerdutServer{}, &TerdutServerList{}},
	{"TerdutServerBinding", "terdutserverbindings", true, &TerdutServerBinding{}, &TerdutServerBindingList{}},
	{"TerdutUser", "terdutusers", false, &TerdutUser{}, &TerdutUserList{}},
	{"TerdutTeam", "terdutteams", true, &TerdutTeam{}, &TerdutTeamList{}},
	{"TerdutSchedule", "terdutschedules", true, &TerdutSchedule{}, &TerdutScheduleList{}},
	{"TerdutEscalationRule", "terdutescalationrules", true, &TerdutEscalationRule{}, &TerdutEscalationRuleList{}},
	{"TerdutAlertSource", "terdutalertsources", true, &TerdutAlertSource{}, &TerdutAlertSourceList{}},
	{"TerdutDeadmanSwitch", "terdutdeadmanswitches", true, &TerdutDeadmanSwitch{}, &TerdutDeadmanSwitchList{}},
}

// KindNamed gives the kind of this name, if there is one.
func KindNamed(name string) (kind Kind, exists bool) {
	for _, kind := range Kinds {
		if kind.Name == name {
			return kind, true
		}
	}
	return Kind{}, false
}
