<template>
  <p v-if="lost && lasting" class="lagado-connection" role="alert">The connection is lost. This page will carry on by itself when the server is back.</p>
</template>

<script>
// Solara waits up to half a minute between attempts, and then gives up. This keeps trying, and emits `back`,
// since a reply may have been lost. If the server has forgotten the tab, Solara reloads it: see safety.py.
// Solara also gives up on a proxy's error page, and disposes of its kernel. Then only a reload helps.
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

module.exports = {
  data: () => ({ lost: false, lasting: false }),
  mounted() {
    // With --public-url, the page works only under that path, also on this machine.
    if (!location.pathname.startsWith(solara.rootPath)) return location.replace(`${solara.rootPath}/${location.hash}`);
    document.body.classList.add("lagado-reconnects");
    this.kernel = solara.debug.kernel();
    this.kernel.connectionStatusChanged.connect(this.changed);
  },
  beforeDestroy() {
    this.lost = false;
    this.kernel?.connectionStatusChanged.disconnect(this.changed);
  },
  methods: {
    changed(kernel, status) {
      this.lost = status !== "connected";
      if (status === "connected") this.$emit("back");
      else if (!this.trying) this.keepTrying();
    },
    async keepTrying() {
      this.trying = true;
      while (this.lost) {
        await pause(1000);
        this.lasting = true; // A shorter break is not worth a word.
        if (!(await this.serverIsReady()) || !this.lost) continue;
        if (this.kernel.isDisposed) return location.reload();
        await Promise.race([this.kernel.reconnect().catch(() => {}), pause(10000)]);
      }
      this.trying = this.lasting = false;
    },
    serverIsReady() {
      const answer = fetch(solara.rootPath + "/readyz", { cache: "no-store", signal: AbortSignal.timeout(5000) });
      return answer.then((response) => response.ok, () => false);
    },
  },
};
</script>

<style>
.lagado-reconnects :is(.v-overlay, .v-dialog__content, .v-alert) { display: none !important; }
.lagado-connection { position: fixed; inset: 0 0 auto; z-index: 1000; min-height: 46px; padding: 12px 16px; background: #f0b64a; color: #1d2733; font: 500 16px/22px Roboto, Helvetica, Arial, sans-serif; text-align: center; }
</style>
