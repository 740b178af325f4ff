package console

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"sync"
	"time"
)

// ticketsEach bounds the memory that one identity can take. Its oldest ticket makes way.
const ticketsEach = 100

// identity is a token's secret or a verified address. What it may do is looked up at each request.
type identity struct{ secret, email string }

// tickets are random texts that stand for an identity for a while. They are kept only in memory, by their hashes.
type tickets struct {
	life time.Duration
	mu   sync.Mutex
	live map[[sha256.Size]byte]ticket
}

type ticket struct {
	identity
	ends time.Time
}

func newTickets(life time.Duration) *tickets {
	return &tickets{life: life, live: map[[sha256.Size]byte]ticket{}}
}

func (t *tickets) issue(to identity) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var own [][sha256.Size]byte
	for hash, other := range t.live {
		if time.Now().After(other.ends) {
			delete(t.live, hash)
		} else if other.identity == to {
			own = append(own, hash)
		}
	}
	if len(own) >= ticketsEach {
		delete(
			t.live,
			slices.MinFunc(own, func(a, b [sha256.Size]byte) int { return t.live[a].ends.Compare(t.live[b].ends) }),
		)
	}
	text := rand.Text()
	t.live[sha256.Sum256([]byte(text))] = ticket{to, time.Now().Add(t.life)}
	return text
}

// find returns the zero identity for a ticket that is unknown or has ended. With spend, it ends now.
func (t *tickets) find(text string, spend bool) identity {
	t.mu.Lock()
	defer t.mu.Unlock()
	hash := sha256.Sum256([]byte(text))
	found := t.live[hash]
	if spend {
		delete(t.live, hash)
	}
	if time.Now().After(found.ends) {
		return identity{}
	}
	return found.identity
}
