//! The limiter against a token bucket, with time paused.
