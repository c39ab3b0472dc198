package schedule_test

import (
	"fmt"
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/service/schedule"
)

func (s *story) anyLayer() v1alpha1.Layer {
	from := s.rand.IntN(20) - 5
	layer := v1alpha1.Layer{From: v1alpha1.Date(s.date(from)), Users: []v1alpha1.Name{s.anyone(), s.anyone()}[:1+s.rand.IntN(2)]}
	if s.rand.IntN(2) == 0 {
		layer.To, layer.ShiftDays = v1alpha1.Date(s.date(from+s.rand.IntN(10))), new(1+s.rand.Int64N(3))
	}
	if s.rand.IntN(2) == 0 {
		layer.Days = []v1alpha1.Weekday{"Sat", "Sun", "Mon"}[s.rand.IntN(3):]
	}
	return layer
}

func (s *story) anyAbsence() v1alpha1.Absence {
	from := s.rand.IntN(15) - 3
	return v1alpha1.Absence{Username: s.anyone(), From: v1alpha1.Date(s.date(from)), To: v1alpha1.Date(s.date(from + s.rand.IntN(8)))}
}

// editLayers makes one edit, and says which days that may change.
func (s *story) editLayers() (mayChange func(date string, holder v1alpha1.Name) bool) {
	spec := &s.obj.Spec
	switch s.rand.IntN(6) {
	case 0, 1:
		layer := s.anyLayer()
		spec.Layers = append(spec.Layers, layer)
		return func(date string, _ v1alpha1.Name) bool { return date >= string(layer.From) }
	case 2, 3:
		absence := s.anyAbsence()
		spec.Away = append(spec.Away, absence)
		return func(date string, holder v1alpha1.Name) bool {
			return holder == absence.Username && string(absence.From) <= date && date <= string(absence.To)
		}
	case 4:
		spec.Layers, spec.Away = spec.Layers[:len(spec.Layers)/2], spec.Away[:len(spec.Away)/2]
	default:
		spec.Users = []v1alpha1.Name{s.anyone(), s.anyone(), s.anyone()}[s.rand.IntN(3):]
	}
	return func(string, v1alpha1.Name) bool { return true }
}

func TestLayersAndAbsencesMoveOnlyTheirOwnDaysAndThePreviewAgrees(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newStory(t, seed)
			s.obj.Spec.Users, s.obj.Spec.StartDate, s.obj.Spec.HorizonDays = people[:2], v1alpha1.Date(s.date(s.rand.IntN(12)-9)), 20
			for range 12 {
				// A preview knows one earlier version and no longer history, so each edit starts from a new schedule.
				s.server.Edit(func(state *faketerdut.State) { state.Schedule = nil })
				s.obj.Status = v1alpha1.TerdutScheduleStatus{}
				s.ensure()
				before, earlier := s.held(), s.obj.Spec.DeepCopy()
				mayChange := s.editLayers()
				s.ensure()
				after := s.held()
				preview, err := schedule.Preview(s.obj.Spec, earlier, s.now)
				if err != nil {
					t.Fatal(err)
				}
				for ahead := range 20 {
					date := s.date(ahead)
					had, got, shown := before[date].user, after[date].user, preview(s.now.AddDate(0, 0, ahead)).Username
					if had != "" && got == "" || got != had && !mayChange(date, had) || string(got) != shown {
						t.Fatalf("on %s, %s went from %q to %q, and the preview shows %q\nfrom %+v\nto %+v", s.date(0), date, had, got, shown, *earlier, s.obj.Spec)
					}
				}
			}
		})
	}
}
