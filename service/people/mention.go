package people

import "github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"

// Mention is a username in a spec.
type Mention struct {
	// Field is where the username stands, such as spec.members[0].username.
	Field    string
	Username v1alpha1.Name
}

// Usernames gives the name in each mention.
func Usernames(mentions []Mention) []string {
	usernames := make([]string, len(mentions))
	for i, mention := range mentions {
		usernames[i] = mention.Username.String()
	}
	return usernames
}
