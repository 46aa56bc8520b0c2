"""Run the web app."""

import gc
import logging
import os
import socket
import sys

import uvicorn
from sqlalchemy import select

from annotation.web.address import LOOPBACK, public_address, remember_address
from annotation.web.app import create_app
from bnqa.errors import UserError
from bnqa.store.schema.app import people
from bnqa.workspace import Workspace

log = logging.getLogger("bnqa")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise UserError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from error
    # Connections inherit this. Without it each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(workspace: Workspace, host: str, port: int) -> None:
    settings = workspace.settings.annotation
    listener = _listen(host, port)
    everywhere = listener.getsockname()[0] in ("0.0.0.0", "::")
    name = socket.gethostname() if everywhere else host
    with workspace.store.write(keep_tally=True) as db:
        authority = f"[{name}]" if ":" in name else name
        own = f"http://{authority}:{listener.getsockname()[1]}"
        remember_address(db, own)
        address = public_address(db, settings)
        invited = db.scalar(select(people.c.author).where(people.c.token_hash.is_not(None)))
    app = create_app(workspace, hosts=[] if name in LOOPBACK else [name], any_address=everywhere)
    log.info("Serving %s at %s", workspace.root, address)
    if invited is None:
        log.info("To sign in: bnqa invite YOUR-NAME --role admin --workspace %s", workspace.root)
    if address.startswith("https:"):
        log.info("The HTTPS proxy must forward to %s", own)
    elif name in LOOPBACK:
        log.info("Only this machine can connect. --host 0.0.0.0 lets others in; Ctrl-C stops.")
    else:
        log.info("This is plain HTTP. Beyond a network that you trust, put HTTPS in front.")
    gc.freeze()  # a full collection of all that was imported would stall a request
    # A request releases the GIL at each database call. Beside a background job it would
    # then wait the default 5 ms every time.
    sys.setswitchinterval(0.0002)
    # No access log, since sign-in links are in it.
    config = uvicorn.Config(
        app, lifespan="off", log_level="warning", access_log=False, timeout_keep_alive=120
    )
    uvicorn.Server(config).run([listener])
