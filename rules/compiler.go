package rules

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/plan"
)

// internedPlanBytes bounds the plans kept for reuse.
const internedPlanBytes = 4 << 20

// Compiler compiles links over the built-in variables and those of its
// providers. It is safe for concurrent use.
type Compiler struct {
	declared   []Variable
	variables  []*condition.Variable // by slot
	byName     map[string]*condition.Variable
	groups     []*group // by slot; nil for the built-in variables
	conditions *condition.Compiler

	mu        sync.Mutex
	plans     map[string]*plan.Plan
	planBytes int

	lowered loweredConditions
}

// group is a Provider and its variables.
type group struct {
	provider  Provider
	partial   PartialProvider // nil unless provider is one
	variables []*condition.Variable
	slots     uint64
}

var variableName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// NewCompiler returns a Compiler. It fails if a declaration is unsound, or two clash.
func NewCompiler(providers ...Provider) (*Compiler, error) {
	c := &Compiler{byName: map[string]*condition.Variable{}, plans: map[string]*plan.Plan{}}
	for _, v := range coreVariables() {
		c.declare(v, nil)
	}
	c.variables[slotLocale].AnySpelling = true
	for _, provider := range providers {
		g := &group{provider: provider}
		g.partial, _ = provider.(PartialProvider)
		for _, v := range provider.Variables() {
			if err := c.admit(v); err != nil {
				return nil, fmt.Errorf("variable %q: %w", v.Name, err)
			}
			compiled := c.declare(v, g)
			g.variables = append(g.variables, compiled)
			g.slots |= 1 << compiled.Slot
		}
	}
	c.conditions = condition.NewCompiler(c.variables)
	return c, nil
}

func (c *Compiler) admit(v Variable) error {
	switch {
	case !variableName.MatchString(v.Name):
		return errors.New("a name is lower-case letters, digits and _")
	case c.byName[v.Name] != nil, condition.Reserved(v.Name), slices.Contains(specialKeys, v.Name), v.Name == bucketName:
		return errors.New("the name is taken")
	case v.Type != Text && v.Type != Bool && v.Type != Number:
		return errors.New("its Type must be Text, Bool or Number")
	case len(c.variables) == condition.MaxVariables:
		return fmt.Errorf("a binary has at most %d variables", condition.MaxVariables)
	}
	return nil
}

func (c *Compiler) declare(v Variable, g *group) *condition.Variable {
	compiled := v.compile(len(c.variables))
	c.declared = append(c.declared, v)
	c.variables = append(c.variables, compiled)
	c.groups = append(c.groups, g)
	c.byName[v.Name] = compiled
	return compiled
}

// Variables returns every variable that rules can read, the providers' first.
func (c *Compiler) Variables() []Variable {
	return slices.Concat(c.declared[coreSlots:], c.declared[:coreSlots])
}

// Provider returns the Provider of a variable, or nil if it is built in or unknown.
func (c *Compiler) Provider(name string) Provider {
	if v := c.byName[name]; v != nil && c.groups[v.Slot] != nil {
		return c.groups[v.Slot].provider
	}
	return nil
}

func (c *Compiler) names() []string {
	var names []string
	for _, v := range c.Variables() {
		names = append(names, v.Name)
	}
	return names
}

// Lacks returns why the link reads a variable that this process cannot supply,
// or nil. The providers must be open.
func (c *Compiler) Lacks(link *Link) error {
	for slot, g := range c.groups {
		if link.plan.Slots&(1<<slot) != 0 && g != nil && g.partial != nil {
			if err := g.partial.Lacks(c.variables[slot].Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// Supplied returns the names of the variables that this process can supply. The providers must be open.
func (c *Compiler) Supplied() (names []string) {
	for slot, g := range c.groups {
		if name := c.variables[slot].Name; g == nil || g.partial == nil || g.partial.Lacks(name) == nil {
			names = append(names, name)
		}
	}
	return names
}

// Reads reports whether a link's conditions or destinations can read a variable.
func (c *Compiler) Reads(link *Link, name string) bool {
	v := c.byName[name]
	return v != nil && link.plan.Slots&(1<<v.Slot) != 0
}

// intern returns the shared plan like p, and its size if p is the first.
func (c *Compiler) intern(p *plan.Plan) (*plan.Plan, int) {
	key := p.Key()
	c.mu.Lock()
	defer c.mu.Unlock()
	if shared := c.plans[string(key)]; shared != nil {
		return shared, 0
	}
	size := p.Size(key)
	c.planBytes += size
	if c.planBytes > internedPlanBytes {
		clear(c.plans)
		c.planBytes = size
	}
	c.plans[string(key)] = p
	return p, size
}
