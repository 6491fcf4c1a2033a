//! Validation, plans, patches and refreshes as pure functions.
