//! Carries a program's frames to the engine and back, as `pulumi_value::frame` lays down.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use pulumi_proto::{MonitorClient, RawClient, Upstream};
use pulumi_value::frame;
use tokio::io::BufReader;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tonic::Code;

use super::callbacks::Callbacks;
use super::connection::{MAX_FRAME, read, write};
use super::output::{self, Secrets};
use super::{lambda, sandboxed};
use crate::artifacts::Builder;

const LAST_CALL: &str = "/pulumirpc.ResourceMonitor/SignalAndWaitForShutdown";

/// How long the last logs of a program that has gone may take to reach the engine.
const LINGER: Duration = Duration::from_secs(5);

/// Serves a program until it hangs up. Returns whether it finished its run.
pub async fn relay(
    mut program: TcpStream,
    request: Bytes,
    engine: RawClient,
    monitor: MonitorClient,
    secrets: Secrets,
    builder: Builder,
) -> Result<bool> {
    let upstream = Arc::new(Upstream::new(Some(engine), monitor));
    let builder = Arc::new(builder);
    let (input, output) = program.split();
    let (answers, outbox) = mpsc::unbounded_channel();
    let _ = answers.send((0, 0, request));
    let (mut logs, mut calls) = (JoinSet::new(), JoinSet::new());
    let mut finished = false;
    let gone = CancellationToken::new();
    let callbacks = Callbacks::new(answers.clone(), gone.clone());
    let _ends_callbacks = gone.drop_guard();

    let reading = async {
        let mut input = BufReader::with_capacity(1 << 16, input);
        loop {
            let (id, length, mut body) = match read(&mut input, MAX_FRAME).await {
                Ok(frame) => frame,
                Err(error) if error.kind() == ErrorKind::InvalidData => return Err(error.into()),
                // The program has gone, and its exit status says why.
                Err(_) => return anyhow::Ok(()),
            };
            if id == 0 {
                callbacks.answer(length, body);
                continue;
            }
            let path = body
                .get(..length as usize)
                .and_then(|path| str::from_utf8(path).ok());
            let path = path
                .context("the program sent a call with no method")?
                .to_owned();
            let message = body.split_off(path.len());
            if path == frame::LISTEN {
                let _ = answers.send((id, 0, callbacks.serve(&upstream)?.into()));
                continue;
            }
            if path == frame::HIDE {
                output::hide(&secrets, &message)?;
                let _ = answers.send((id, 0, Bytes::new()));
                continue;
            }
            if path == frame::BUILD {
                let (answers, builder) = (answers.clone(), Arc::clone(&builder));
                calls.spawn(async move {
                    let _ = answers.send(match builder.answer(&message).await {
                        Ok(response) => (id, 0, response),
                        Err(error) => (id, Code::Unknown as u32, format!("{error:#}").into()),
                    });
                });
                continue;
            }
            if let Err(error) = lambda::check(&builder, &path, &message) {
                let code = Code::InvalidArgument as u32;
                let _ = answers.send((id, code, format!("{error:#}").into()));
                continue;
            }
            finished |= path == LAST_CALL;
            let tasks = match Upstream::is_log(&path) {
                true => &mut logs,
                false => &mut calls,
            };
            while tasks.try_join_next().is_some() {}
            let (answers, upstream) = (answers.clone(), Arc::clone(&upstream));
            tasks.spawn(async move {
                let _ = answers.send(match sandboxed::call(&upstream, &path, message).await {
                    Ok(response) => (id, 0, response),
                    Err(status) => (id, status.code() as u32, status.message().to_owned().into()),
                });
            });
        }
    };
    let writing = async {
        // Frames that the program sent before it went are still to be read.
        let _ = write(output, outbox).await;
        std::future::pending().await
    };
    tokio::select! {
        result = reading => result?,
        () = writing => {}
    }
    let _ = tokio::time::timeout(LINGER, logs.join_all()).await;
    Ok(finished)
}
