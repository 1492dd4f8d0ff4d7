//! The address that users can install a plugin from.

use std::net::IpAddr;

use super::market::Build;
use crate::base::git::Git;

/// The manifest's `repository`, else the git remote's. `None` if neither is a public address.
pub(super) fn of(build: &Build) -> Option<String> {
    let stated = build.plugin().manifest.string("repository");
    stated.and_then(public).or_else(|| public(&remote(&Git::enclosing(&build.dir)?)?))
}

/// As it is configured. `git remote get-url` would apply this machine's rewrites.
fn remote(git: &Git) -> Option<String> {
    let names = git.run(&["remote"]).ok()?;
    let name = names.lines().find(|name| *name == "origin").or_else(|| names.lines().next())?;
    git.run(&["config", "--get", &format!("remote.{name}.url")]).ok()
}

/// `address` with no user, password or query, in characters that a shell and JSON take as they are.
fn public(address: &str) -> Option<String> {
    let address = address.trim().trim_start_matches("git+");
    // A forge has the same path under HTTPS, for which a user needs no key.
    let uri: http::Uri = match address.strip_prefix("git@") {
        Some(rest) => format!("https://{}", rest.replacen(':', "/", 1)).parse().ok()?,
        None => address.parse().ok()?,
    };
    let host = uri.host()?;
    let port = uri.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
    let start = match uri.scheme_str()? {
        scheme @ ("http" | "https") => format!("{scheme}://{host}{port}"),
        "ssh" if address.starts_with("ssh://git@") => format!("https://{host}"),
        _ => return None,
    };
    // A name with no dot is this machine, or an alias that only this machine knows.
    let is_local = !host.contains('.') || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    let path = uri.path().trim_end_matches('/');
    let whole = format!("{start}{path}");
    let is_plain = whole.chars().all(|c| c.is_ascii_alphanumeric() || "-._~/:%+".contains(c));
    (is_plain && !is_local && !path.is_empty() && !path.starts_with("//")).then_some(whole)
}

#[cfg(test)]
mod tests {
    use super::public;

    #[test]
    fn only_the_public_part_of_an_address_is_kept() {
        for address in [
            "https://example.com/team/kit.git",
            "https://me:made-up@example.com/team/kit.git?token=made-up#main\n",
            "git+https://example.com/team/kit.git/",
            "git@example.com:team/kit.git",
            "ssh://git@example.com:2222/team/kit.git",
        ] {
            assert_eq!(public(address).as_deref(), Some("https://example.com/team/kit.git"));
        }
    }

    #[test]
    fn what_only_this_machine_can_reach_is_no_address() {
        for address in [
            "/home/me/kit",
            "../kit",
            r"C:\kit",
            "file:///home/me/kit",
            "team/kit",
            "git@work:team/kit",
            "git@example.com:/srv/kit",
            "ssh://me@example.com/home/me/kit",
            "http://localhost:3000/kit",
            "http://127.0.0.1/kit",
            "https://example.com/$(id)'",
        ] {
            assert_eq!(public(address), None, "{address}");
        }
    }
}
