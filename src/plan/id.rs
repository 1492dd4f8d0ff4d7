//! The names of plans, tasks and gates.

use std::{borrow::Cow, fmt, ops::Deref, str::FromStr};

use serde::{Deserialize, Serialize};

/// Safe as a file name, as a shell word and in Markdown.
fn check(name: &str) -> Result<(), String> {
    let is_valid = name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= 64
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    let rule = "use up to 64 letters, digits, `-`, `_` and `.`, starting with a letter or digit";
    is_valid.then_some(()).ok_or_else(|| format!("{name:?} is not a valid name: {rule}"))
}

macro_rules! name {
    ($($name:ident),*) => {$(
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        #[allow(unreachable_pub, reason = "only two of them are in the types that tests use")]
        pub struct $name(String);

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(name: String) -> Result<Self, String> {
                check(&name).map(|()| Self(name))
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(name: &str) -> Result<Self, String> {
                name.to_owned().try_into()
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "minLength": 1, "maxLength": 64 })
            }
        }
    )*};
}

name!(PlanId, TaskId, GateId);
