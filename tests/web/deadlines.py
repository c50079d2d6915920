"""On a crowded machine a click can last long enough to be a hold, and a reply can come too late.

So a page under test has neither deadline, until a test that is about one switches it on.
"""

from contextlib import contextmanager

NO_DEADLINES = """{
    const [later, abortAfter] = [setTimeout, AbortSignal.timeout.bind(AbortSignal)];
    const isOn = (window.deadlines = { hold: false, reply: false });
    const isPress = () => window.event?.type === "pointerdown";
    setTimeout = (...timer) => (isPress() && !isOn.hold ? 0 : later(...timer));
    AbortSignal.timeout = (ms) => (isOn.reply ? abortAfter(ms) : undefined);
}"""


@contextmanager
def deadline(page, name):
    page.evaluate(f"deadlines.{name} = true")
    yield
    page.evaluate(f"deadlines.{name} = false")
