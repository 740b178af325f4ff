// Package audience works out which visitors reach which answer of a link. The
// warnings about dead rules, the coverage report and diff are built on it.
//
// There are too many requests to try them all, but a link's rules can tell only
// a few kinds of request apart. Take a link with these rules:
//
//	europe:  continent == "EU"
//	german:  os == "ios" && country == "DE"
//	iphone:  os == "ios"
//
// An atom is one test inside a condition. This link has four.
//
// A dimension is one aspect of a request. The two atoms on os read one
// dimension. Those on continent and country share another, the place, because
// the country decides the continent.
//
// A cell is the values of a dimension that pass exactly the same atoms. To find
// the cells, [Solver.Space] runs the evaluator's own tests on samples, which are
// chosen so that every real value behaves like one of them. Here the samples
// are every system, and every country and continent. They fall into five cells:
//
//	the place:  outside Europe | Europe but not DE | DE
//	os:         not ios | ios
//
// Every request lies in one cell of each dimension, so this link has six kinds
// of visitor. A [Set] holds some of them. [Space.Branches] starts with
// [Everyone], and lets each rule in turn take its visitors from those left:
//
//	         outside Europe   Europe but not DE   DE
//	not ios  the default      europe              europe
//	ios      iphone           europe              europe
//
// The rule german matches only the bottom right corner, which europe has
// already taken. Its Set is [Nobody]. Since no request lies outside the table,
// that proves that the rule is dead.
//
// The rule iphone gets the bottom left corner. [Space.Visitors] builds a request
// from the plainest sample of each of its cells: os is "ios", and the country is
// unknown. [Space.Reach] gives that request to the real evaluator, which does
// answer with iphone. A request confirmed in this way is called a witness.
//
// The confirmation is needed because a Set may hold only impossible requests.
// A test that this package cannot reason about, such as len(city) < 0, becomes a
// dimension of its own, with a cell where it holds and a cell where it does not,
// whether or not any request can make it hold. So an empty Set is a proof, but
// any other Set proves nothing until it has a witness. Even an empty Set proves
// nothing if the Space is Inexact, or if GaveUp says that it ran out of budget.
//
// A real link's table would be far too large to write out, so a Set is stored as
// a decision diagram: see set.go.
package audience
