//! A type for each kind of state, so that one cannot be passed as another.

use std::ops::Deref;

use cfn_model::Json;
use tf_core::Value;

macro_rules! state {
    ($(#[$doc:meta] $name:ident($inner:ty);)*) => {$(
        #[$doc]
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name(pub $inner);

        impl Deref for $name {
            type Target = $inner;

            fn deref(&self) -> &$inner {
                &self.0
            }
        }
    )*};
}

state! {
    /// What the user wrote. It may hold unknowns until apply.
    Config(Value);
    /// What state holds; null before a create.
    Prior(Value);
    /// What a plan promised. An unknown is a value left to the service.
    Planned(Value);
    /// What Cloud Control returned.
    Live(Json);
}
