"""A device plugin that looks to the kubelet like Aliyun's or NVIDIA's: its socket, its resource and its IDs.

Usage: other_plugin.py SOCKET RESOURCE ID...
"""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc

FOLDER = "/var/lib/kubelet/device-plugins"


def field(number, content):
    """A protobuf field of fewer than 128 bytes."""
    content = content.encode() if isinstance(content, str) else content
    return bytes([number << 3 | 2, len(content)]) + content


def main(socket, resource, *ids):
    def list_and_watch(request, context):
        yield b"".join(field(1, field(1, device) + field(2, "Healthy")) for device in ids)
        threading.Event().wait()

    def allocate(request, context):
        return field(1, field(1, field(1, "SERVED_BY") + field(2, socket)))

    service = grpc.method_handlers_generic_handler("v1beta1.DevicePlugin", {
        "GetDevicePluginOptions": grpc.unary_unary_rpc_method_handler(lambda request, context: b""),
        "ListAndWatch": grpc.unary_stream_rpc_method_handler(list_and_watch),
        "Allocate": grpc.unary_unary_rpc_method_handler(allocate)})
    server = grpc.server(ThreadPoolExecutor(4), [service])
    server.add_insecure_port(f"unix:{FOLDER}/{socket}")
    server.start()
    kubelet = grpc.insecure_channel(f"unix:{FOLDER}/kubelet.sock", [("grpc.enable_http_proxy", 0)])
    kubelet.unary_unary("/v1beta1.Registration/Register")(
        field(1, "v1beta1") + field(2, socket) + field(3, resource))
    print("registered", flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    main(*sys.argv[1:])
