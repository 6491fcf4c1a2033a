//! The provider: the engine and the cloud behind the plugin protocol.
