// The intent that is being written. It outlasts a reload, and stays with the repository that it was meant for.

const DRAFT = "volks-draft";

export const saveDraft = (intent, repository) => sessionStorage.setItem(DRAFT, JSON.stringify({ intent, repository }));
export const draft = () => JSON.parse(sessionStorage.getItem(DRAFT)) ?? { intent: "" };
