//! The kit, around a service of one method that starts an operation.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Extension, Router};
use fakes::kit::{Control, Fate, Fault, Operation, Progress, Server};

struct Jobs {
    control: Control,
    server: Server,
    started: Arc<Mutex<Vec<Operation>>>,
}

impl Jobs {
    fn start() -> Self {
        let (control, started) = (Control::new(), Arc::new(Mutex::new(Vec::new())));
        let jobs = started.clone();
        let start = async move |Extension(fate): Extension<Fate>, body: String| {
            jobs.lock().unwrap().push(fate.start());
            body
        };
        let router = Router::new().route("/jobs/{kind}", post(start));
        let router = control.watch(router, |status| (status, "refused").into_response());
        let server = Server::start(router).unwrap();
        Self {
            control,
            server,
            started,
        }
    }

    fn post(&self, path: &str) -> String {
        send(self.server.address(), path)
    }

    fn progress(&self) -> Vec<Progress> {
        let started = self.started.lock().unwrap();
        started.iter().map(Operation::progress).collect()
    }
}

fn send(address: SocketAddr, path: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    let headers = "Host: jobs\r\nConnection: close\r\nContent-Length: 4";
    write!(stream, "POST {path} HTTP/1.1\r\n{headers}\r\n\r\nwork").unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn a_status_refuses_only_so_many_matching_requests_and_does_no_work() {
    let jobs = Jobs::start();
    jobs.control.inject("POST */slow", 2, Fault::Status(429));
    assert!(jobs.post("/jobs/quick").ends_with("work"));
    assert!(jobs.post("/jobs/slow?a=1").ends_with("refused"));
    assert_eq!(jobs.control.pending_faults(), ["POST */slow"]);
    jobs.post("/jobs/slow");
    jobs.post("/jobs/slow");

    let log = jobs.control.requests("POST /jobs/slow");
    let statuses: Vec<_> = log.iter().map(|exchange| exchange.status).collect();
    assert_eq!(statuses, [Some(429), Some(429), Some(200)]);
    assert_eq!((&*log[0].query, &*log[0].body), ("a=1", &b"work"[..]));
    assert_eq!(jobs.progress(), [Progress::Done; 2]);
    assert!(jobs.control.pending_faults().is_empty());
}

#[test]
fn a_dropped_reply_comes_after_the_work() {
    let jobs = Jobs::start();
    jobs.control.inject("*", 1, Fault::DropReply);
    assert_eq!(jobs.post("/jobs/a"), "");
    assert_eq!(jobs.progress(), [Progress::Done]);
    assert_eq!(jobs.control.log()[0].status, None);
}

#[tokio::test]
async fn operations_fail_hang_and_take_their_time() {
    use Progress::{Done, Failed, Running};
    let jobs = Jobs::start();
    jobs.control.inject("*", 1, Fault::FailOperation);
    jobs.control.inject("*", 1, Fault::HangOperation);
    jobs.post("/jobs/fails");
    jobs.post("/jobs/hangs");
    jobs.control.set_operation_time(Duration::from_secs(3600));
    jobs.post("/jobs/lasts");
    assert_eq!(jobs.progress(), [Failed, Running, Running]);

    let hanging = jobs.started.lock().unwrap()[1].clone();
    let (outcome, ()) = tokio::join!(hanging.finished(), async { jobs.control.release() });
    assert_eq!(outcome, Done);
    assert_eq!(jobs.progress(), [Failed, Done, Running]);
    assert_eq!(jobs.control.peak_operations(), 2);
}

#[test]
fn a_test_can_wait_for_requests() {
    let jobs = Jobs::start();
    let address = jobs.server.address();
    let client = std::thread::spawn(move || ["/jobs/a", "/jobs/b"].map(|p| send(address, p)));
    jobs.control.wait_for("POST /jobs/*", 2).unwrap();
    assert_eq!(jobs.progress().len(), 2);
    client.join().unwrap();
}
