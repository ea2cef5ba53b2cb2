"""Drives planwave with the official MCP client: `client.py stdio PROGRAM`, or `client.py http URL TOKEN`."""

import asyncio
import os
import sys
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client


async def use_every_tool(client: Client) -> None:
    tools = (await client.list_tools()).tools
    assert all(tool.description and tool.input_schema["type"] == "object" for tool in tools)
    unused = {tool.name for tool in tools}

    async def call(tool: str, error: str | None = None, **arguments: Any) -> Any:
        unused.discard(tool)
        result = await client.call_tool(tool, arguments)
        assert result.is_error == bool(error), result
        assert result.structured_content.get("code") == error, result
        return result.structured_content

    assert (await call("get_project"))["phases"][0]["plans"] == 1
    assert (await call("validate_plans"))["plans"][0]["id"] == "01-01"
    assert (await call("dry_run_phase", phase="1"))["waves"] == [["01-01"]]
    run = (await call("execute_phase", phase="1"))["run"]
    while (state := (await call("get_run", run=run, wait_seconds=10))["state"]) == "running":
        pass
    assert state == "done"
    assert len((await call("get_plan_log", plan="01-01"))["logs"]) == 1
    await call("answer_checkpoint", "not_waiting", text="yes")
    await call("accept_work", "nothing_to_accept", plan="01-01")
    assert (await call("continue_run"))["state"] == (await call("cancel_run"))["state"] == "done"
    assert (await call("get_report"))["attention"] is not None
    assert (await call("list_looks"))["phases"] == []
    await call("answer_look", "look_not_found", phase="1", number=1, approved=True)
    await call("run_roadmap", "nothing_to_run")
    await call("plan_phase", "no_planner", phase="1", gaps_only=True)
    assert (await call("undo", target="01-01"))["plans"] == ["01-01"]

    ticket = (await call("create_ticket", title="A page"))["id"]
    await call("update_ticket", id=ticket, assignee="tester")
    await call("add_ticket_comment", id=ticket, text="Soon")
    await call("move_ticket", id=ticket, status="review")
    assert (await call("read_ticket", id=ticket))["comments"][0]["text"] == "Soon"
    assert len((await call("list_tickets", status="review"))["tickets"]) == 1
    await call("spawn_session", "no_session_to_resume", ticket_id=ticket, mode="resume")

    assert "tester" in [role["name"] for role in (await call("list_agent_templates"))["templates"]]
    handle = (await call("launch_workitem_assignee", workitem_id=ticket))["runtime_handle"]
    assert (await call("get_team_member_runtime", runtime_handle=handle))["team_member_id"] == "tester"
    assert (await call("stop_team_member_runtime", runtime_handle=handle))["state"] == "ended"
    assert len((await call("list_team_member_runtimes", member="tester"))["sessions"]) == 1
    await call("launch_team_member", "not_found", member="nobody", task="Anything")
    await call("spawn_teammate", name="rita", prompt="Read it")
    await call("force_kill_teammate", agent_name="rita")
    assert (await call("check_agent_health", agent_name="rita"))["status"] == "dead"
    assert (await call("check_all_agents_health"))["agents"] == []
    await call("delete_ticket", id=ticket)
    assert not unused, unused


async def main(kind: str, target: str, token: str = "") -> None:
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120) as http:
        if kind == "stdio":
            transport = stdio_client(StdioServerParameters(command=target, args=["mcp"], env=dict(os.environ)))
        else:
            transport = streamable_http_client(target, http_client=http)
        async with Client(transport) as client:
            await use_every_tool(client)
            print("served by", client.server_info.name)


asyncio.run(main(*sys.argv[1:]))
