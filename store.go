package lotse

import (
	"context"
	"time"
)

// Store holds the short-lived state that calls share: write claims, used tokens,
// and the rests of cut answers. It must be safe for concurrent use. Neither side
// changes a value after handing it over.
type Store interface {
	// Claim stores value unless the key is taken, in one step, and otherwise
	// returns what the key holds. A claim is kept for its whole lifetime.
	Claim(ctx context.Context, key string, value []byte, lifetime time.Duration) (holder []byte, won bool, err error)
	// Put stores value. It may be dropped early for space, unless the key is claimed.
	Put(ctx context.Context, key string, value []byte, lifetime time.Duration) error
	Get(ctx context.Context, key string) (value []byte, found bool, err error)
	Delete(ctx context.Context, key string) error
}
