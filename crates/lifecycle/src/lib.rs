//! Carries Cloud Control requests through to their end.
