// Package massdelete is the one rule for when a change deletes so much that someone must ask for it.
package massdelete

// Few is how many deletions are never a mass delete.
const Few = 20

// Loss is what a change does to a group of links: one owner's, or those of all served files.
type Loss struct{ Deleted, Had int }

// Is reports whether more than Few links go from groups that each lose over a tenth.
func Is(losses ...Loss) bool {
	heavy := 0
	for _, loss := range losses {
		if loss.Deleted*10 > loss.Had {
			heavy += loss.Deleted
		}
	}
	return heavy > Few
}
