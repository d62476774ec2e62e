import { render } from 'preact';

render(<h1>Ralph</h1>, document.getElementById('page') ?? document.body);
