"""A session with no browser, in Streamlit's own messages: cheap enough for twenty, and exact to time."""

import time
from contextlib import contextmanager

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


class Session:
    def __init__(self, socket):
        self.socket, self.elements, self.seconds, self.largest = socket, [], 0.0, 0
        self.controls = {}

    def of(self, kind):
        return [getattr(element, kind) for element in self.elements if element.HasField(kind)]

    def run(self, address="", control=None, value=None):
        """Draw `page?query`, with the control of this label set to a text, a number, or True for a click."""
        request = BackMsg()
        state = request.rerun_script
        state.page_name, _, state.query_string = address.partition("?")
        state.widget_states.SetInParent()
        if control:
            widget = state.widget_states.widgets.add()
            widget.id = next(id for label, id in self.controls.items() if label.startswith(control))
            if value is True:
                widget.trigger_value = True
            elif isinstance(value, str):
                widget.string_value = value
            else:
                widget.double_array_value.data.append(value)
        self.elements, self.largest, start = [], 0, time.perf_counter()
        self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(data := self.socket.recv(timeout=300))
            self.largest = max(self.largest, len(data))
            if message.delta.HasField("new_element"):
                self.elements.append(element := message.delta.new_element)
                part = getattr(element, element.WhichOneof("type"))
                self.controls[getattr(part, "label", "")] = getattr(part, "id", "")
            elif message.delta.add_block.HasField("tab_container"):
                self.controls["Tabs"] = message.delta.add_block.tab_container.id
            if (
                message.HasField("script_finished")
                and message.script_finished == message.FINISHED_SUCCESSFULLY
            ):
                self.seconds = time.perf_counter() - start
                assert not self.of("exception")
                return self


@contextmanager
def session(server):
    address = server.url.replace("http", "ws", 1) + "_stcore/stream"
    with connect(
        address, subprotocols=["streamlit"], max_size=None, proxy=None, ping_interval=None
    ) as socket:
        yield Session(socket)
