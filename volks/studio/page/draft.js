// What is being written: a request, and the review of each run. Both outlast a reload.

const DRAFT = "volks-draft";
const read = (key) => JSON.parse(sessionStorage.getItem(key));
const write = (key, value) => sessionStorage.setItem(key, JSON.stringify(value));

export const saveDraft = (draft) => write(DRAFT, draft);

/** The next change starts blank, while Back still leads to the request as it was sent. */
export function retireDraft(draft) {
  history.replaceState({ draft }, "");
  saveDraft({ repository: draft.repository });
}

export function openDraft() {
  if (history.state?.draft) {
    saveDraft(history.state.draft);
    history.replaceState(null, "");
  }
  return { intent: "", ...read(DRAFT) };
}

export const saveReview = (id, review) => write(`volks-review-${id}`, review);
export const openReview = (id) => ({ words: "", comments: [], ...read(`volks-review-${id}`) });
