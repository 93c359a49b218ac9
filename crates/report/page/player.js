// The clock that the view and the plots follow, and its controls.

/** The seconds that the last state is held before a motion plays again. */
const PAUSE_AT_END = 0.6;

class Player {
  constructor(onFrame) {
    Object.assign(this, { onFrame, time: 0, isPlaying: false, isDue: false });
    byId("play").onclick = () => this.play(!this.isPlaying);
    byId("scrubber").oninput = (event) => this.seek(timeAt(this.clip, event.target.valueAsNumber));
    addEventListener("keydown", (event) => {
      if (event.key !== " " || event.target.matches("button, select, [type=checkbox]")) return;
      event.preventDefault();
      this.play(!this.isPlaying);
    });
  }

  load(clip) {
    Object.assign(this, { clip, time: startOf(clip) });
    byId("transport").hidden = !moves(clip);
    this.play(false);
  }

  play(isWanted) {
    this.isPlaying = isWanted && moves(this.clip);
    this.lastFrame = null;
    if (this.isPlaying && this.time >= endOf(this.clip)) this.time = startOf(this.clip);
    byId("play").classList.toggle("playing", this.isPlaying);
    byId("play").ariaLabel = this.isPlaying ? "Pause" : "Play";
    this.redraw();
  }

  seek(time) {
    this.time = Math.max(startOf(this.clip), Math.min(time, endOf(this.clip)));
    this.play(false);
  }

  /** Asks for one frame. Nothing is drawn while nothing changes. */
  redraw() {
    if (!this.isDue && this.clip) requestAnimationFrame((now) => this.frame(now));
    this.isDue = Boolean(this.clip);
  }

  frame(now) {
    this.isDue = false;
    const [start, end, speed] = [startOf(this.clip), endOf(this.clip), Number(byId("speed").value)];
    if (this.isPlaying) {
      this.time += (speed * (now - (this.lastFrame ?? now))) / 1000;
      if (this.time > end + PAUSE_AT_END * speed) this.time = start;
      this.lastFrame = now;
      this.redraw();
    }
    const time = Math.min(this.time, end);
    byId("scrubber").value = (time - start) / (end - start || 1);
    byId("clock").value = this.clip.isTimed ? `${time.toFixed(3)} / ${end.toFixed(3)} s` : `waypoint ${time.toFixed(2)}`;
    this.onFrame(time);
  }
}
