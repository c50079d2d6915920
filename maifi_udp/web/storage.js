// What a tab keeps across a reload. If the browser allows no storage, a reload starts afresh.

// Gives the kept object, and a function that changes it.
export function storage(key, fresh) {
  let kept = fresh;
  try {
    kept = JSON.parse(sessionStorage.getItem(key)) ?? fresh;
  } catch {}
  function keep(changes) {
    Object.assign(kept, changes);
    try {
      sessionStorage.setItem(key, JSON.stringify(kept));
    } catch {}
  }
  return [kept, keep];
}
