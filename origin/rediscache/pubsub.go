package rediscache

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	invalidations = "link:invalidate"

	heartbeatInterval = time.Second
	heartbeatTimeout  = 2 * time.Second
	resubscribePause  = 500 * time.Millisecond
)

func (s *store) Publish(ctx context.Context, revision int64) error {
	return s.call(ctx, func(ctx context.Context) error { return s.client.Publish(ctx, invalidations, revision).Err() })
}

// Listener hears of new revisions.
type Listener struct {
	// Process names the private channel on which the subscription is tested.
	Process string
	// Changed is called for each message, and on subscribing, as some may have
	// been missed. What a message says is ignored: only the origin is believed.
	Changed func()
	// Healthy is told whether messages are arriving.
	Healthy func(bool)
}

func (s *store) Listen(ctx context.Context, l Listener) {
	logged := "" // each problem is logged once, until messages arrive again
	healthy := l.Healthy
	l.Healthy = func(up bool) {
		if up && logged != "" {
			s.log.Info("messages from Redis are arriving again")
			logged = ""
		}
		healthy(up)
	}
	for ctx.Err() == nil {
		err := s.subscription(ctx, l)
		if problem := subscriptionProblem(err); problem != logged && ctx.Err() == nil {
			s.log.Warn(problem+"; changes arrive by the poll each second", "error", err)
			logged = problem
		}
		l.Healthy(false)
		select {
		case <-ctx.Done():
		case <-time.After(resubscribePause):
		}
	}
}

func subscriptionProblem(err error) string {
	if redis.HasErrorPrefix(err, "NOPERM") {
		return "the Redis user may not use Turnout's channels, and needs the rights &link:* +subscribe +publish"
	}
	if _, answered := errors.AsType[redis.Error](err); answered {
		return "Redis refuses the subscription"
	}
	return "no messages from Redis"
}

// subscription sends itself heartbeats by the path that the origin's messages
// take. go-redis's own ping never waits for the pong, and after a Sentinel
// failover it stays on the old primary, where a ping would still succeed.
func (s *store) subscription(ctx context.Context, l Listener) error {
	private := "link:heartbeat:" + l.Process
	connecting, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	pubsub := s.client.Subscribe(connecting, invalidations, private)
	cancel()
	defer pubsub.Close()
	defer context.AfterFunc(ctx, func() { _ = pubsub.Close() })()
	if _, err := pubsub.ReceiveTimeout(ctx, heartbeatTimeout); err != nil {
		return err
	}
	l.Changed()
	beats := make(chan struct{}, 1)
	go receive(pubsub.Channel(redis.WithChannelHealthCheckInterval(0)), private, beats, l.Changed)
	for {
		sending, cancel := context.WithTimeout(ctx, heartbeatTimeout)
		err := s.client.Publish(sending, private, "").Err()
		if err == nil {
			select {
			case <-beats:
			case <-sending.Done():
				err = errors.New("a heartbeat did not arrive")
			}
		}
		cancel()
		if err != nil {
			return err
		}
		l.Healthy(true)
		select {
		case <-ctx.Done():
		case <-time.After(heartbeatInterval):
		}
	}
}

func receive(messages <-chan *redis.Message, private string, beats chan<- struct{}, changed func()) {
	for message := range messages {
		if message.Channel != private {
			changed()
			continue
		}
		select {
		case beats <- struct{}{}:
		default:
		}
	}
}
