//! Answers requests from memory. No path of a request ever reaches the file system.

use std::convert::Infallible;
use std::io;
use std::time::Duration;

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{self, HeaderValue};
use hyper::http::uri::Authority;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use pconv::Format;
use serde_json::json;
use tokio::net::TcpListener;
#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};

use super::query::Query;
use super::watch::{Latest, State};
use crate::errors::describe;

const HTML: &str = "text/html; charset=utf-8";
const JSON: &str = "application/json";
const TEXT: &str = "text/plain; charset=utf-8";
/// The rest after a connection could not be accepted, as when file handles have run out.
const PAUSE: Duration = Duration::from_millis(100);

/// Serves until Ctrl-C. `started` is called once that key would stop it cleanly.
pub(super) fn serve(
    listener: std::net::TcpListener,
    latest: Latest,
    started: impl FnOnce(),
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
        #[cfg(unix)]
        let mut interrupts = signal(SignalKind::interrupt())?;
        #[cfg(windows)]
        let mut interrupts = tokio::signal::windows::ctrl_c()?;
        tokio::spawn(accept(TcpListener::from_std(listener)?, latest));
        started();
        interrupts.recv().await;
        Ok(())
    })
}

async fn accept(listener: TcpListener, latest: Latest) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            let _ = tokio::task::spawn_blocking(|| std::thread::sleep(PAUSE)).await;
            continue;
        };
        let latest = latest.clone();
        let answer = move |request| respond(request, latest.clone());
        tokio::spawn(
            http1::Builder::new().serve_connection(TokioIo::new(stream), service_fn(answer)),
        );
    }
}

/// The kind and bytes of an answer, or why there is none.
type Answer = Result<(&'static str, Bytes), (StatusCode, String)>;

async fn respond<Body>(
    request: Request<Body>,
    latest: Latest,
) -> Result<Response<Full<Bytes>>, Infallible> {
    let (status, kind, body) = match route(request.map(drop), &latest).await {
        Ok((kind, body)) => (StatusCode::OK, kind, body),
        Err((status, why)) => (status, TEXT, format!("{why}\n").into()),
    };
    let mut response = Response::new(Full::new(body));
    *response.status_mut() = status;
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::ALLOW, "GET, HEAD"),
    ];
    response.headers_mut().extend(headers.map(|(name, it)| (name, HeaderValue::from_static(it))));
    Ok(response)
}

async fn route(request: Request<()>, latest: &Latest) -> Answer {
    let refusal = |status, why: &str| Err((status, why.to_owned()));
    if !is_for_loopback(&request) {
        return refusal(StatusCode::FORBIDDEN, "the Host must be localhost or 127.0.0.1");
    }
    if ![Method::GET, Method::HEAD].contains(request.method()) {
        return refusal(StatusCode::METHOD_NOT_ALLOWED, "only GET and HEAD are served");
    }
    match request.uri().path() {
        "/" => match Query::parse(request.uri().query().unwrap_or_default()) {
            Ok(query) if query.has_filters() => filtered(query, latest).await,
            Ok(query) => unfiltered(query.format, &latest.lock()),
            Err(why) => Err((StatusCode::BAD_REQUEST, why)),
        },
        "/status" => {
            let State { view, problem, .. } = &*latest.lock();
            Ok((JSON, json!({"version": view.version, "problem": problem}).to_string().into()))
        }
        _ => refusal(StatusCode::NOT_FOUND, "there is only /, /?format=json and /status"),
    }
}

fn unfiltered(format: Format, State { view, problem, .. }: &State) -> Answer {
    match (format, &view.json) {
        (Format::Html, _) => Ok((HTML, view.html.clone())),
        (_, Some(json)) => Ok((JSON, json.clone())),
        (_, None) => Err((StatusCode::SERVICE_UNAVAILABLE, problem.clone().unwrap_or_default())),
    }
}

/// Filters on another thread, so that `/status` is answered in the meantime.
async fn filtered(query: Query, latest: &Latest) -> Answer {
    let Some(filtered) = latest.lock().filtered.clone() else {
        return unfiltered(query.format, &latest.lock());
    };
    let kind = if query.format == Format::Html { HTML } else { JSON };
    match tokio::task::spawn_blocking(move || filtered.answer(query)).await {
        Ok(Ok(bytes)) => Ok((kind, bytes)),
        Ok(Err(error)) => Err((StatusCode::BAD_REQUEST, describe(&error))),
        Err(error) => Err((StatusCode::INTERNAL_SERVER_ERROR, error.to_string())),
    }
}

/// Keeps out web sites whose own name was made to resolve to loopback. Any port will do, since a
/// tunnel may use another.
fn is_for_loopback<Body>(request: &Request<Body>) -> bool {
    let is_loopback = |authority: &Authority| {
        let is_host = |name: &&str| authority.host().eq_ignore_ascii_case(name);
        ["localhost", "127.0.0.1", "[::1]"].iter().any(is_host) && !authority.as_str().contains('@')
    };
    let hosts: Vec<_> = request.headers().get_all(header::HOST).iter().collect();
    let [host] = hosts[..] else { return false };
    Authority::try_from(host.as_bytes()).is_ok_and(|host| is_loopback(&host))
        && request.uri().authority().is_none_or(is_loopback)
}
