<template>
  <ul class="students" :class="{ many: room.students.length > 40 }" aria-label="Students">
    <li v-for="[name, state] in room.students" :key="name" :class="state" :title="state === 'waiting' && 'Waiting for the next question'">
      <i v-if="room.phase === 'round'" role="img" :aria-label="state || 'thinking'">{{ { sent: "✓", waiting: "…" }[state] }}</i>
      <bdi>{{ name }}</bdi>
      <button :aria-label="'Remove ' + name" @click="$emit('act', 'remove', name)">×</button>
    </li>
  </ul>
</template>

<script>
module.exports = { props: ["room"] };
</script>

<style>
.lagado.lagado .students { flex: 1; display: flex; flex-wrap: wrap; align-content: flex-start; gap: 0.3em; min-height: 2em; padding: 0; overflow-y: auto; list-style: none; }
.lagado .round .students { font-size: 1.3em; }
.lagado .room .students.many { font-size: 0.85em; }
.lagado .students li { display: flex; align-items: center; max-width: 100%; padding-left: 0.6em; border: 1px solid var(--line); border-radius: 1em; background: var(--paper); line-height: 1.6; }
.lagado .students bdi { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.lagado .students i { width: 1em; font-style: normal; }
.lagado .students .sent { border-color: #1b6b34; background: #dff0e4; color: #14522a; }
.lagado .students .waiting { border-style: dashed; background: none; color: var(--muted); }
.lagado .students button { padding: 0 0.5em 0 0.3em; color: var(--muted); }
.lagado .students button:hover { color: var(--bad); }
</style>
