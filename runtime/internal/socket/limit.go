package socket

import (
	"container/list"
	"io"
	"sync"
	"sync/atomic"
)

// Limit counts the connections of all public ports together, over TCP and QUIC.
// When it is reached, a connection that is doing nothing makes way for a new one.
type Limit struct {
	most          int64
	open, refused atomic.Int64

	mu sync.Mutex
	// idle holds *seat, the longest idle first. silent has those that have yet to begin a request.
	idle, silent list.List
}

// seat is a connection, as a Limit knows it.
type seat struct {
	// socket is closed to make way. Whoever is reading it wakes, and does the rest.
	socket io.Closer
	// place is in queue, while the connection may be closed. The Limit's lock guards both.
	queue *list.List
	place *list.Element
}

// NewLimit allows for that many connections.
func NewLimit(most int) *Limit { return &Limit{most: int64(most)} }

// Open returns the number of open connections.
func (l *Limit) Open() int64 { return l.open.Load() }

// Refused returns how many connections were closed at once, for lack of room.
func (l *Limit) Refused() int64 { return l.refused.Load() }

func (l *Limit) isReached() bool { return l.open.Load() >= l.most }

// admit counts a new connection, if there is room or another can make way.
func (l *Limit) admit() bool {
	if l.open.Add(1) <= l.most || l.closeOldest(&l.idle) || l.closeOldest(&l.silent) {
		return true
	}
	l.release()
	l.refused.Add(1)
	return false
}

// release undoes admit.
func (l *Limit) release() { l.open.Add(-1) }

func (l *Limit) markSilent(s *seat) { l.enqueue(&l.silent, s) }
func (l *Limit) markIdle(s *seat)   { l.enqueue(&l.idle, s) }

func (l *Limit) enqueue(queue *list.List, s *seat) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s.queue, s.place = queue, queue.PushBack(s)
}

// markBusy keeps a connection from making way. It returns false if it has done so already, or was busy.
func (l *Limit) markBusy(s *seat) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return s.leaveQueue()
}

func (s *seat) leaveQueue() bool {
	if s.place == nil {
		return false
	}
	s.queue.Remove(s.place)
	s.place = nil
	return true
}

// closeOldest reports whether the queue had a connection to close.
func (l *Limit) closeOldest(queue *list.List) bool {
	l.mu.Lock()
	if queue.Len() == 0 {
		l.mu.Unlock()
		return false
	}
	oldest := queue.Front().Value.(*seat)
	oldest.leaveQueue()
	l.mu.Unlock()
	_ = oldest.socket.Close()
	return true
}

// closeIdle closes the idle connections that are chosen.
func (l *Limit) closeIdle(chosen func(socket io.Closer) bool) {
	var closing []*seat
	l.mu.Lock()
	for place := l.idle.Front(); place != nil; place = place.Next() {
		if s := place.Value.(*seat); chosen(s.socket) {
			closing = append(closing, s)
		}
	}
	for _, s := range closing {
		s.leaveQueue()
	}
	l.mu.Unlock()
	for _, s := range closing {
		_ = s.socket.Close()
	}
}
