import pytest
from kombu import Connection

from portal.core.broker_file import Transport


def test_each_message_is_delivered_once_in_order_and_to_its_own_queue(settings, home):
    settings.BROKER_FILE = home / "broker.sqlite3"
    with Connection(transport=Transport) as sender, Connection(transport=Transport) as receiver:
        for queue, word in [("quick", "first"), ("training", "other"), ("quick", "second")]:
            sender.SimpleQueue(queue).put(word)
        quick = receiver.SimpleQueue("quick", no_ack=True)
        assert [quick.get(timeout=1).payload for _ in range(2)] == ["first", "second"]
        with pytest.raises(quick.Empty):
            quick.get_nowait()
        assert receiver.SimpleQueue("training").qsize() == 1
