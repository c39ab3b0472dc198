package memterdut

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

type shiftJSON struct {
	identityJSON
	UserID   int64  `json:"user_id"`
	Username string `json:"username"`
	Date     string `json:"date"`
}

type shiftsRequest struct {
	UserID  int64    `json:"user_id"`
	Dates   []string `json:"dates"`
	Replace bool     `json:"replace"`
}

func (s shiftsRequest) validate() error {
	if len(s.Dates) == 0 {
		return errors.New("dates is required")
	}
	for i, date := range s.Dates {
		if err := validateDate(date); err != nil {
			return err
		}
		if slices.Contains(s.Dates[:i], date) {
			return fmt.Errorf("date %s is given twice", date)
		}
	}
	return nil
}

func validateDate(date string) error {
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return fmt.Errorf("%q is not a date of the form YYYY-MM-DD", date)
	}
	return nil
}

func (s *Store) showShift(sh Shift) shiftJSON {
	return shiftJSON{s.showIdentity(sh.ID, sh.CreatedAt), sh.UserID, s.UserByID(sh.UserID).Username, sh.Date}
}

func (s *Store) listShifts(r *http.Request, schedule *[]Shift) Reply {
	query := r.URL.Query()
	from, to := query.Get("from"), query.Get("to")
	for _, date := range []string{from, to} {
		if err := validateDate(date); date != "" && err != nil {
			return Invalid(err)
		}
	}
	within := slices.DeleteFunc(slices.Clone(*schedule), func(sh Shift) bool {
		return sh.Date < from || to != "" && sh.Date > to
	})
	return Listed(within, s.showShift)
}

func (s *Store) assignShifts(r *http.Request, schedule *[]Shift) Reply {
	request, err := decode[shiftsRequest](r)
	if err != nil {
		return Invalid(err)
	}
	if !s.hasUser(request.UserID) {
		return NotFound("user")
	}
	requested := func(sh Shift) bool { return slices.Contains(request.Dates, sh.Date) }
	if i := slices.IndexFunc(*schedule, requested); i >= 0 && !request.Replace {
		return Failure(http.StatusConflict, "date %s is taken", (*schedule)[i].Date)
	}
	removeWhere(schedule, requested)

	added := make([]Shift, len(request.Dates))
	for i, date := range request.Dates {
		added[i] = *Insert(s, schedule, Shift{Date: date, UserID: request.UserID})
	}
	sortByDate(*schedule)
	return created(show(added, s.showShift))
}

func deleteShift(r *http.Request, schedule *[]Shift) Reply {
	id := PathID(r, "id")
	return deleted(removeWhere(schedule, func(sh Shift) bool { return sh.ID == id }), "schedule entry")
}

func sortByDate(shifts []Shift) {
	slices.SortStableFunc(shifts, func(a, b Shift) int { return strings.Compare(a.Date, b.Date) })
}

// onCall gives the user who holds that moment's day, or 0. Only a team with no schedule at all uses the server's.
func (s State) onCall(team *Team, at time.Time) int64 {
	schedule := team.Schedule
	if len(schedule) == 0 {
		schedule = s.Schedule
	}
	date := at.UTC().Format(time.DateOnly)
	if shift := Find(schedule, func(sh *Shift) bool { return sh.Date == date }); shift != nil {
		return shift.UserID
	}
	return 0
}
