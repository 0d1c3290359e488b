"""What happens in the tour. It only submits pods: every outcome is read back from the API."""

from devcluster import objects
from devcluster.api import Api, ApiError, Json
from devcluster.pods import cards_of, node_of, scheduled_condition
from devcluster.recount import recount
from devcluster.waiting import wait_for
from tour import screen
from tour.plugin import Plugin

CARDS_BY_NODE = {"node-a10": [23], "node-t4": [15], "node-v100": [16, 16]}
SHARES_BY_POD = {"embedder": 3, "speech": 5, "ranker": 6, "chatbot": 18, "trainer-1": 10, "trainer-2": 10}


def tell(api: Api, plugin: Plugin) -> None:
    screen.heading("Three GPU nodes join")
    for name, cards in CARDS_BY_NODE.items():
        api.create(objects.node(name, cards, inventory=True))
    plugin.show()

    screen.heading("Pods ask for GPU memory (aliyun.com/gpu-mem), and each is given one card")
    pods = {name: _submit(api, name, share) for name, share in SHARES_BY_POD.items()}

    free = sum(card.free for card in recount(api))
    screen.heading(f"{free} GiB are free in all, but a share cannot span cards")
    waiting = _submit(api, "finetune", 8)

    screen.heading("trainer-1 finishes, and the pod that waited takes its place")
    api.patch(pods["trainer-1"], {"status": {"phase": "Succeeded"}}, "status")
    wait_for(lambda: node_of(api.read(waiting)), "the waiting pod to be bound")
    _show_outcome(api.read(waiting))

    screen.heading("A pod with a mistake is told what to change")
    try:
        _submit(api, "typo", "4Gi")
    except ApiError as refusal:
        screen.step("typo      asks 4Gi  →  is refused at once:")
        screen.quote(refusal.message.rpartition("denied request: ")[2])

    screen.heading("The kubectl plugin shows who holds what")
    plugin.show("--details")

    screen.heading("It also tells why a pod waits, and what would have to change")
    _answered(api, "vision", 12)
    plugin.show("why", "vision")


def _answered(api: Api, name: str, share: int | str) -> Json:
    """Creates a pod, and returns it once it is bound or says why not."""
    pod = api.create(objects.pod(name, share))
    wait_for(lambda: scheduled_condition(api.read(pod)), f"the scheduler's answer to {name}")
    return api.read(pod)


def _submit(api: Api, name: str, share: int | str) -> Json:
    pod = _answered(api, name, share)
    _show_outcome(pod)
    return pod


def _show_outcome(pod: Json) -> None:
    share = pod["spec"]["containers"][0]["resources"]["limits"][objects.GPU_MEM]
    request = f"{pod['metadata']['name']:<9} asks {share:>3}"
    if node_of(pod):
        screen.step(f"{request}  →  {node_of(pod)}, card {cards_of(pod)[0]}")
    else:
        screen.step(f"{request}  →  waits, and its status says why:")
        screen.quote(scheduled_condition(pod)["message"])
