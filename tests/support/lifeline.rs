//! Tells when processes have ended, on any Unix: they hold a pipe open, and we wait for its end.

use std::{
    fs,
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use super::Project;

pub(crate) struct Lifeline(Receiver<()>);

impl Project {
    /// For processes that open `~/life` for writing. `~/alive` appears once one has.
    pub(crate) fn lifeline(&self) -> Lifeline {
        self.sh("mkfifo ~/life").ok();
        let (home, (ended, lifeline)) = (self.home.clone(), mpsc::channel());
        thread::spawn(move || {
            let pipe = fs::File::open(home.join("life")).unwrap();
            fs::write(home.join("alive"), "").unwrap();
            std::io::read_to_string(pipe).unwrap();
            ended.send(())
        });
        Lifeline(lifeline)
    }

    /// Waits until the file `name` is in the home folder.
    #[track_caller]
    pub(crate) fn wait_for(&self, name: &str) {
        eventually(&format!("~/{name} appears"), || self.home.join(name).exists());
    }
}

impl Lifeline {
    #[track_caller]
    pub(crate) fn ends(self) {
        self.0.recv_timeout(Duration::from_secs(30)).expect("a process never began, or lives on");
    }
}

#[track_caller]
pub(crate) fn eventually(what: &str, is_so: impl Fn() -> bool) {
    let has_happened = (0..3000).any(|_| {
        is_so() || {
            thread::sleep(Duration::from_millis(10));
            false
        }
    });
    assert!(has_happened, "waited in vain until {what}");
}
