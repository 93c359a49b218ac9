//! Headless Chromium, driven by the DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --disable-gpu --enable-unsafe-swiftshader --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --remote-debugging-pipe \
    --force-prefers-reduced-motion --window-size=1000,800";

pub struct Chromium {
    process: Child,
    replies: BufReader<ChildStdout>,
    folder: TempDir,
    session: Option<Value>,
    calls: u64,
}

impl Chromium {
    /// The program is `$CHROMIUM`, or else `chromium` on the path.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // It will not start as root with its sandbox on.
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        // The protocol is on descriptors 3 and 4.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 >/dev/null 2>&1"#, "sh"])
            .args(FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")))
            .arg(format!("--user-data-dir={}/profile", folder.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, folder, session: None, calls: 0 };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let attach = json!({ "targetId": target, "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    /// The next message that is wanted. Any error on the page fails the test, a refused request included.
    fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium has ended; is it installed?");
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            let entry = &message["params"]["entry"];
            let is_error = message["method"] == "Runtime.exceptionThrown"
                || entry["level"] == "error"
                || entry["text"].as_str().is_some_and(|text| text.contains("INVALID_"));
            assert!(!is_error && message["error"].is_null(), "{message}");
            if is_wanted(&message) {
                return message;
            }
        }
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let (id, mut message) =
            (self.calls, json!({ "id": self.calls, "method": method, "params": parameters }));
        self.session.iter().for_each(|session| message["sessionId"] = session.clone());
        // If it has ended, the reply will tell.
        let _ = write!(self.process.stdin.as_ref().unwrap(), "{message}\0");
        self.receive(|reply| reply["id"] == id)["result"].take()
    }

    pub fn open(&mut self, html: &str) {
        let path = self.folder.path().join(format!("{}.html", self.calls));
        std::fs::write(&path, html).unwrap();
        self.call("Page.navigate", json!({ "url": format!("file://{}", path.display()) }));
        self.receive(|message| message["method"] == "Page.loadEventFired");
    }

    /// The value of an expression, after the page's next frame.
    pub fn value(&mut self, expression: &str) -> Value {
        let expression = format!("new Promise(requestAnimationFrame).then(() => ({expression}))");
        let parameters = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", parameters);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    #[track_caller]
    pub fn assert(&mut self, expression: &str) {
        assert_eq!(self.value(expression), true, "{expression}");
    }

    /// Presses the mouse on the middle of an element, and lets go this many pixels to the right.
    pub fn drag(&mut self, selector: &str, right: f64) {
        let target = format!("document.querySelector({})", json!(selector));
        let at = self.value(&format!(
            "{target}.scrollIntoView({{ block: 'nearest' }}), {target}.getBoundingClientRect().toJSON()"
        ));
        let [x, y] = [["x", "width"], ["y", "height"]]
            .map(|keys| keys.map(|key| at[key].as_f64().unwrap()))
            .map(|[from, size]| from + size / 2.0);
        for (kind, x, buttons) in [
            ("mouseMoved", x, 0),
            ("mousePressed", x, 1),
            ("mouseMoved", x + right, 1),
            ("mouseReleased", x + right, 0),
        ] {
            let button = if (kind, buttons) == ("mouseMoved", 0) { "none" } else { "left" };
            let event = json!({ "type": kind, "x": x, "y": y, "button": button, "buttons": buttons, "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn click(&mut self, selector: &str) {
        self.drag(selector, 0.0);
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // It ends, with its helpers, once its pipe is closed.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
