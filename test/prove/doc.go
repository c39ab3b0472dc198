// Package prove runs the real operator in memory, under a clock that the test moves: through short stories with a fault at
// every write, and through 400 days of a company. docs/testing.md says how.
package prove
