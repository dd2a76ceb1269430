-- Only the part of Luau that is also Lua, so that the tests can run it.

local QUERY_TIMEOUT_MS = 10000

local function findNode(node, matches)
	if node == nil or matches(node) then
		return node
	end
	for _, child in ipairs(node.c or {}) do
		local found = findNode(child, matches)
		if found then
			return found
		end
	end
	return nil
end

local function isOnLocalHost(cx, pane)
	for _, host in ipairs(cx.hosts:list()) do
		if host.kind == "local" and (pane.host == nil or pane.host == host.id) then
			return true
		end
	end
	return false
end

local function draftOf(cx)
	local id = cx.session:focused()
	local pane = id and cx.session:pane(id)
	local surface = pane and isOnLocalHost(cx, pane) and cx.session:surface(id, { nodes = true, max_chars = 1000000 })
	if not surface or surface.role ~= "omp.session" then
		return nil
	end
	local editor = findNode(surface.dock, function(node)
		return node.k == "editor"
	end)
	return editor and { pane = id, cwd = pane.cwd, id = editor.id, text = editor.p.text or "", cursor = editor.p.cursor or 0 }
end

-- Offsets are UTF-16 units, and Lua's strings are UTF-8.
local function unitsIn(text)
	local count = 0
	for _, point in utf8.codes(text) do
		count = count + (point > 0xFFFF and 2 or 1)
	end
	return count
end

local function accept(cx, draft, edit, token)
	local now = draftOf(cx)
	if not now or now.pane ~= draft.pane or now.text ~= draft.text or now.cursor ~= draft.cursor then
		return cx:toast("warning", "Sluice", "The draft changed during the search, so it was left alone.")
	end
	local text = token .. " "
	cx.session:event(draft.pane, {
		ev = "edit",
		id = draft.id,
		from = edit.from,
		to = edit.to,
		text = text,
		cursor = edit.from + unitsIn(text),
		len = unitsIn(draft.text),
	})
end

local function offer(cx, draft, reply, edit)
	for _, failure in ipairs(reply.failures or {}) do
		cx:toast("warning", "Sluice: " .. failure.sourceId, failure.message)
	end
	if #reply.items == 0 then
		return cx:toast("info", "Sluice", "No skill matches.")
	end
	local items = {}
	for at, item in ipairs(reply.items) do
		items[at] = { label = item.label, detail = item.description, value = item.value }
	end
	cx:pick({ items = items, placeholder = "Search skills", action = "Insert" }):next(function(chosen)
		if chosen then
			accept(cx, draft, edit, chosen.value)
		end
	end)
end

local function nodeCommand()
	local ok, settings = pcall(function()
		return tern.json.decode(tern.fs.read(tern.plugin.data .. "/config.json"))
	end)
	return ok and settings.node or "node"
end

local function query(cx, draft, text, cursor, onReply)
	local argv = { nodeCommand(), tern.plugin.dir .. "/query.mjs", tern.plugin.data }
	local request = tern.json.encode({ version = 1, text = text, cursor = cursor, cwd = draft.cwd })
	tern.process.run(argv, { cwd = draft.cwd, stdin = request, timeout_ms = QUERY_TIMEOUT_MS }, function(result)
		if result.status ~= 0 then
			return cx:toast("error", "Sluice", result.stderr or "The search failed.")
		end
		onReply(tern.json.decode(result.stdout))
	end)
end

local function search(cx)
	local draft = draftOf(cx)
	if not draft then
		return cx:toast("info", "Sluice", "Focus an OMP pane on this machine first.")
	end
	query(cx, draft, draft.text, draft.cursor, function(reply)
		if type(reply.edit) == "table" and reply.edit.from then
			return offer(cx, draft, reply, reply.edit)
		end
		-- With no `$` before the cursor, the choice is inserted there.
		query(cx, draft, "$", 1, function(all)
			offer(cx, draft, all, { from = draft.cursor, to = draft.cursor })
		end)
	end)
end

tern.command({ id = "search", title = "Sluice: insert a skill", icon = "search", keys = { "ctrl+alt+shift+k" }, run = search })

tern.css(
	"wide-menu",
	[[.sf-overlay.at-caret[data-role="omp.autocomplete"]:has([aria-label^="$"]) { width: min(720px, 100%); max-width: 100%; }]]
)
