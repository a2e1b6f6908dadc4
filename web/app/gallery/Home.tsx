import "./gallery.css";
import { Icon, Link } from "../parts/controls.tsx";
import { embedded } from "../state/route.ts";
import { SAMPLES } from "./catalogue.ts";

const THUMBNAILS = import.meta.glob<string>("./thumbnails/*.webp", { eager: true, import: "default" });

export function Home() {
  return (
    <div class="home">
      <h1>
        Unmix pictures and signals, <span>and get back what went into them.</span>
      </h1>
      {!embedded && (
        <>
          <label class="target" for="files">
            <span class="button primary">
              <Icon name="open" />
              Choose files
            </span>
            <strong>or drop or paste them here</strong>
            <span>Two or more pictures of one scene, a TIFF stack, a table, or WAV recordings</span>
          </label>
          <p class="privacy">
            <Icon name="lock" />
            Your files stay on this device.
          </p>
        </>
      )}
      <h2>
        Or try a sample <span>All six are simulated.</span>
      </h2>
      <ul class="gallery">
        {Object.entries(SAMPLES).map(([sample, { title, summary }]) => (
          <li key={sample}>
            <Link to={{ sample }}>
              <img src={THUMBNAILS[`./thumbnails/${sample}.webp`]} alt="" width="640" height="320" />
              <strong>{title}</strong>
              <span class="summary">{summary}</span>
            </Link>
          </li>
        ))}
      </ul>
    </div>
  );
}
