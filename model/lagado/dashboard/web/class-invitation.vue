<template>
  <section class="invitation">
    <template v-if="room.qr">
      <h2>{{ room.phase === "lobby" ? "Scan to join" : "Late? Scan to join" }}</h2>
      <img :src="room.qr" alt="QR code of the link to join" />
      <a :href="room.link" target="_blank" rel="noopener"><span v-for="(part, at) in parts" :key="at">{{ part }}/<wbr /></span><b>{{ code }}</b></a>
      <select v-if="room.urls.length > 1" aria-label="This machine's address" title="If phones cannot connect, try another" @change="$emit('act', 'use_address', room.urls[$event.target.selectedIndex])">
        <option v-for="url in room.urls" :key="url" :selected="url === room.url">{{ url }}</option>
      </select>
    </template>
    <template v-else>
      <h2>Only this machine can join</h2>
      <p>To rehearse, open this link in another window.</p>
      <a :href="room.link" target="_blank" rel="noopener"><span v-for="(part, at) in parts" :key="at">{{ part }}/<wbr /></span><b>{{ code }}</b></a>
      <p>For a class, stop the server, join the phones' network, and start it with</p>
      <p><code>lagado dashboard --host 0.0.0.0</code></p>
      <p>Behind a proxy, give <code>--public-url</code> instead.</p>
    </template>
  </section>
</template>

<script>
module.exports = {
  props: ["room"],
  computed: {
    code: ({ room }) => room.link.split("/").pop(),
    parts: ({ room }) => room.link.replace("http://", "").split("/").slice(0, -1),
  },
};
</script>

<style>
.lagado .room .invitation { justify-content: center; text-align: center; }
.lagado .invitation img { flex: 0 1 auto; width: 100%; min-height: 10em; object-fit: contain; }
.lagado .invitation a { color: var(--ink); font-size: 1.6em; line-height: 1.2; overflow-wrap: anywhere; text-decoration: none; }
.lagado .invitation a:hover { text-decoration: underline; }
.lagado .invitation a b { letter-spacing: 0.06em; }
.lagado .invitation.small { font-size: 0.8em; }
.lagado .invitation select { align-self: center; font-size: 13px; }
</style>
