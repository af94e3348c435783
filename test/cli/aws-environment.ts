/** The variables that send the program's AWS clients to a server of the test's own, with dummy keys. */
export const environmentFor = ({ endpoint }: { readonly endpoint: string }) => ({
  AWS_ENDPOINT_URL: endpoint,
  AWS_ACCESS_KEY_ID: 'test',
  AWS_SECRET_ACCESS_KEY: 'test',
  // A profile would win over the keys.
  AWS_PROFILE: '',
  AWS_EC2_METADATA_DISABLED: 'true',
});
